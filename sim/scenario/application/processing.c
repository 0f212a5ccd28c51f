#include "scenario/application/processing.h"

#include "scenario/read/distribution.h"

#include <math.h>
#include <string.h>

bool processing_is_by_topic(const cJSON *processing)
{
    return cJSON_IsObject(processing) && json_get(processing, "distribution") == NULL;
}

static bool names_topic(const Scenario *scenario, const char *key)
{
    for (int topic = 0; topic < scenario->topic_count; topic++)
        if (strcmp(scenario->topics[topic].name, key) == 0)
            return true;
    return strcmp(key, OTHER_TOPICS) == 0;
}

/* An object that has only the keys of a distribution is one that lacks its name. */
static bool lacks_name_of_distribution(const Node *node)
{
    static const Field DISTRIBUTION = {.takes = TAKES_DISTRIBUTION};
    for (const cJSON *member = node->json->child; member != NULL; member = member->next)
        if (!names_topic(node->reader->scenario, member->string) &&
            field_inside(&DISTRIBUTION, member->string)->key != NULL)
            return true;
    return node->json->child == NULL ||
           g_regex_match_simple(PERCENTILE_PATTERN, node->json->child->string, 0, 0);
}

static void refuse_unknown_topics(const Node *node)
{
    const Scenario *scenario = node->reader->scenario;
    for (Node member = {0}; node_next(node, &member);) {
        if (names_topic(scenario, member.key))
            continue;
        Nearest nearest = {.typed = member.key};
        nearest_offer(&nearest, "distribution");
        for (int topic = 0; topic < scenario->topic_count; topic++)
            nearest_offer(&nearest, scenario->topics[topic].name);
        node_refuse_unknown(&member, "topic", &nearest);
    }
}

/* Returns a distribution with the mean and the variance of all the consumer's records together. A Pareto one
 * stands for an infinite variance. */
static Distribution blend(const Scenario *scenario, const ConsumerSpec *spec)
{
    double records = 0;
    double sum_us = 0;
    double squares_us2 = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[spec->topics.topics[i]].traffic;
        const Distribution *work = &spec_work(spec, spec->topics.topics[i])->ordinary;
        /* Without any traffic, the topics count alike. */
        const double count = traffic_mass(traffic, scenario->duration) + (double)traffic->backlog + 1e-9;
        records += count;
        sum_us += count * work->mean_us;
        squares_us2 += count * (work->variance_us2 + work->mean_us * work->mean_us);
    }
    const double mean_us = sum_us / records;
    const double variance_us2 = squares_us2 / records - mean_us * mean_us;
    if (!isfinite(variance_us2))
        return distribution_pareto(mean_us / 2, 2);
    if (mean_us <= 0 || variance_us2 <= 1e-12 * mean_us * mean_us)
        return distribution_constant(micros_round(mean_us));
    const double shape = sqrt(log1p(variance_us2 / (mean_us * mean_us)));
    return (Distribution){.kind = DISTRIBUTION_LOGNORMAL,
                          .mean_us = mean_us,
                          .variance_us2 = variance_us2,
                          .location = log(mean_us) - shape * shape / 2,
                          .shape = shape};
}

void read_processing(const Node *node, ConsumerSpec *spec)
{
    Scenario *scenario = node->reader->scenario;
    if (node_failed(node) || !processing_is_by_topic(node->json) || lacks_name_of_distribution(node)) {
        spec->work.ordinary = read_distribution(node);
        return;
    }
    refuse_unknown_topics(node);
    const Node others = node_member(node, OTHER_TOPICS);
    WorkModel *for_others = SCENARIO_NEW(scenario, WorkModel, 0);
    *for_others = spec->work;
    for_others->ordinary = read_distribution(&others);
    const WorkModel **by_topic = SCENARIO_NEW(scenario, const WorkModel *, scenario->topic_count);
    for (int topic = 0; topic < scenario->topic_count; topic++) {
        const Node own = node_member(node, scenario->topics[topic].name);
        by_topic[topic] = for_others;
        if (own.json == NULL && others.json == NULL && topic_set_has(&spec->topics, topic))
            node_refuse(node,
                        "it has no time for the topic \"%s\"; add one, or \"" OTHER_TOPICS
                        "\" for all that are not named",
                        scenario->topics[topic].name);
        if (own.json == NULL)
            continue;
        WorkModel *work = SCENARIO_NEW(scenario, WorkModel, 0);
        *work = spec->work;
        work->ordinary = read_distribution(&own);
        by_topic[topic] = work;
    }
    if (node_failed(node) || spec->topics.count == 0)
        return;
    spec->work_by_topic = by_topic;
    spec->work.ordinary =
        spec->topics.count > 1 ? blend(scenario, spec) : by_topic[spec->topics.topics[0]]->ordinary;
    if (spec->topics.count == 1)
        spec->work_by_topic = NULL;
}
