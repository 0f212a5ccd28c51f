#include "scenario/read/weights.h"

#include <math.h>

static double *new_sums(const Node *node, const Traffic *traffic)
{
    return SCENARIO_NEW(node->reader->scenario, double, traffic_most_partitions(traffic) + 1);
}

static void read_list(const Node *list, Traffic *traffic)
{
    const int count = cJSON_GetArraySize(list->json);
    if (count != traffic_most_partitions(traffic)) {
        node_refuse(
            list,
            "it has %d weights for %d partitions%s; give one for each, or {\"hot\": 0.3} or {\"zipf\": 1}, "
            "which fit any number",
            count, traffic_most_partitions(traffic),
            traffic->size_count > 1 ? ", counting those that events add" : "");
        return;
    }
    double *sums = new_sums(list, traffic);
    for (Node node = {0}; node_next(list, &node);)
        sums[node.index + 1] = sums[node.index] + node_number(&node);
    if (sums[traffic->sizes[0].partitions] == 0)
        node_refuse(list, "some partition that is there from the start needs a weight above 0");
    traffic->weight_sums = sums;
}

static void read_zipf(const Node *node, Traffic *traffic)
{
    const double exponent = node_number(node);
    if (exponent == 0)
        return;
    double *sums = new_sums(node, traffic);
    for (int rank = 1; rank <= traffic_most_partitions(traffic); rank++)
        sums[rank] = sums[rank - 1] + pow(rank, -exponent);
    traffic->weight_sums = sums;
}

void read_weights(const Node *node, Traffic *traffic)
{
    if (!node_present(node))
        return;
    if (cJSON_IsArray(node->json)) {
        read_list(node, traffic);
        return;
    }
    const Node zipf = node_member(node, "zipf");
    const Node hot = node_member(node, "hot");
    if (!cJSON_IsObject(node->json) ||
        (node_is_object(node, WEIGHTS_FIELDS) && node_present(&zipf) == node_present(&hot)))
        node_refuse(node,
                    "give a list with a weight for each partition, or {\"hot\": 0.3}, or {\"zipf\": 1}");
    read_zipf(&zipf, traffic);
    traffic->hot_share = node_number(&hot);
    if (node_present(&hot) && traffic->hot_share == 0)
        node_refuse(&hot, "it must be above 0");
}
