#include "scenario/read/topics.h"

#include "scenario/application/retry.h"
#include "scenario/read/rate.h"
#include "scenario/read/weights.h"
#include "scenario/scenario_limits.h"

#include <stdlib.h>
#include <string.h>

static int compare_topics(const void *a, const void *b)
{
    return strcmp(((const TopicSpec *)a)->name, ((const TopicSpec *)b)->name);
}

static TopicSpec *find_topic(const Scenario *scenario, const char *name)
{
    const TopicSpec wanted = {.name = name};
    return bsearch(&wanted, scenario->topics, (size_t)scenario->topic_count, sizeof wanted, compare_topics);
}

/* Partitions past the end of a list have no backlog, as those that are added to a real topic have none. */
static void read_backlog(const Node *node, Traffic *traffic)
{
    if (!cJSON_IsArray(node->json)) {
        traffic->backlog = node_integer(node);
        return;
    }
    const int partitions = traffic->sizes[0].partitions;
    if (cJSON_GetArraySize(node->json) > partitions)
        node_refuse(node,
                    "it lists %d backlogs for %d partitions; shorten the list, or give one number to spread",
                    cJSON_GetArraySize(node->json), partitions);
    if (node_failed(node))
        return;
    int64_t *backlogs = SCENARIO_NEW(node->reader->scenario, int64_t, cJSON_GetArraySize(node->json));
    for (Node item = {0}; node_next(node, &item);) {
        backlogs[item.index] = node_integer(&item);
        traffic->backlog += backlogs[item.index];
        if ((double)traffic->backlog > LIMIT_RECORDS)
            node_refuse(node, "together they are past the limit of %g records", LIMIT_RECORDS);
    }
    traffic->backlogs = backlogs;
    traffic->backlog_count = cJSON_GetArraySize(node->json);
}

/* A topic's traffic depends on when it is created, so this looks ahead at the events. It returns a table from
 * the name of each topic that one creates to that time. */
static GHashTable *gather_creations(const Node *events)
{
    GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (Node event = {0}; node_is_array(events) && node_next(events, &event);) {
        if (g_strcmp0(cJSON_GetStringValue(json_get(event.json, "do")),
                      event_kind_name(EVENT_CREATE_TOPIC)) != 0)
            continue;
        node_is_object(&event, EVENT_FORMS[EVENT_CREATE_TOPIC].fields);
        const char *name = node_text(MEMBER(&event, "topic"), "");
        const Micros at = node_duration(MEMBER(&event, "at"));
        if (at == 0)
            node_refuse(MEMBER(&event, "at"),
                        "it must be above 0; without this event the topic is there from the start");
        if (!g_hash_table_insert(times, (void *)name, g_memdup2(&at, sizeof at)))
            node_refuse(&event, "an earlier event creates the topic \"%.100s\" too", name);
    }
    return times;
}

static void read_topic(const Node *node, TopicSpec *topic, GHashTable *creations, int *points_left)
{
    Scenario *scenario = node->reader->scenario;
    node_check_name(node);
    node_is_object(node, TOPIC_FIELDS);
    topic->name = scenario_keep(scenario, g_strdup(node->key));
    topic->record_bytes = node_integer(MEMBER(node, "record_bytes"));
    topic->replicas = (int)node_integer(MEMBER(node, "replicas"));
    Traffic *traffic = &topic->traffic;
    const Micros *created_at = g_hash_table_lookup(creations, topic->name);
    traffic->created_at = created_at != NULL ? *created_at : 0;
    read_rate(MEMBER(node, "rate"), traffic, points_left);
    traffic->even = node_choice(MEMBER(node, "arrivals")) == 1;
    traffic->size_count = 1;
    traffic->sizes = SCENARIO_NEW(scenario, TopicSize, 1);
    traffic->sizes[0].partitions = (int)node_integer(MEMBER(node, "partitions"));
    read_backlog(MEMBER(node, "backlog"), traffic);
    if (traffic->backlog > 0 && traffic->created_at > 0)
        node_refuse(MEMBER(node, "backlog"), "a topic that an event creates has no records at time 0");
}

void read_topics(const Node *topics)
{
    Scenario *scenario = topics->reader->scenario;
    if (!node_is_object(topics, NULL))
        return;
    const int count = cJSON_GetArraySize(topics->json);
    if (count == 0 || count > LIMIT_TOPICS)
        node_refuse(topics, "give at least 1 topic, and at most the limit of %d", LIMIT_TOPICS);
    scenario->topics = SCENARIO_NEW(scenario, TopicSpec, MIN(count, LIMIT_TOPICS));
    int points_left = LIMIT_CURVE_POINTS;
    g_autoptr(GHashTable) creations = gather_creations(MEMBER(topics->parent, "events"));
    for (Node node = {0}; node_next(topics, &node);)
        read_topic(&node, &scenario->topics[scenario->topic_count++], creations, &points_left);
    qsort(scenario->topics, (size_t)scenario->topic_count, sizeof(TopicSpec), compare_topics);
}

int read_topic_name(const Node *node)
{
    const Scenario *scenario = node->reader->scenario;
    Nearest nearest = {.typed = node_text(node, "")};
    const TopicSpec *topic = find_topic(scenario, nearest.typed);
    if (topic != NULL)
        return (int)(topic - scenario->topics);
    for (int i = 0; i < scenario->topic_count; i++)
        nearest_offer(&nearest, scenario->topics[i].name);
    node_refuse_unknown(node, "topic", &nearest);
    return 0;
}

static int compare_poison(const void *a, const void *b)
{
    const PoisonRecord *left = a;
    const PoisonRecord *right = b;
    if (left->partition != right->partition)
        return left->partition - right->partition;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static void read_poison(const Node *list, TopicSpec *topic)
{
    if (!node_is_array(list))
        return;
    topic->poison = SCENARIO_NEW(list->reader->scenario, PoisonRecord, cJSON_GetArraySize(list->json));
    for (Node node = {0}; node_next(list, &node) && node_is_object(&node, POISON_FIELDS);) {
        int partition = (int)node_integer(MEMBER(&node, "partition"));
        if (partition >= traffic_most_partitions(&topic->traffic))
            node_refuse(MEMBER(&node, "partition"), "the topic has no partition %d", partition);
        topic->poison[topic->poison_count++] =
            (PoisonRecord){topic->first_partition + partition, node_integer(MEMBER(&node, "offset")),
                           node_duration_or(MEMBER(&node, "takes"), POISON_TAKES_USUAL),
                           read_count_or_endless(MEMBER(&node, "fails"))};
        if (!node_present(MEMBER(&node, "takes")) && !node_present(MEMBER(&node, "fails")))
            node_refuse(&node, "give \"takes\", \"fails\" or both");
    }
    qsort(topic->poison, (size_t)topic->poison_count, sizeof(PoisonRecord), compare_poison);
}

void number_partitions(const Node *topics)
{
    Scenario *scenario = topics->reader->scenario;
    for (int i = 0; i < scenario->topic_count && !node_failed(topics); i++) {
        scenario->topics[i].first_partition = scenario->partition_count;
        scenario->partition_count += traffic_most_partitions(&scenario->topics[i].traffic);
        if (scenario->partition_count > LIMIT_PARTITIONS)
            node_refuse(topics, "together they are past the limit of %d partitions", LIMIT_PARTITIONS);
    }
    if (node_failed(topics))
        return;
    scenario->topic_of_partition = SCENARIO_NEW(scenario, int, scenario->partition_count);
    for (int partition = 0, topic = 0; partition < scenario->partition_count; partition++) {
        topic +=
            topic + 1 < scenario->topic_count && partition == scenario->topics[topic + 1].first_partition;
        scenario->topic_of_partition[partition] = topic;
    }
    for (Node node = {0}; node_next(topics, &node);) {
        TopicSpec *topic = find_topic(scenario, node.key);
        g_assert(topic != NULL);
        read_weights(MEMBER(&node, "weights"), &topic->traffic);
        read_poison(MEMBER(&node, "poison"), topic);
    }
}
