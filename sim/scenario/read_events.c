#include "scenario/read.h"
#include "scenario/scenario_limits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 3 };

/* The fields of each kind, the required ones first. */
static const struct {
    int required;
    const char *fields[MOST_FIELDS];
} KINDS[EVENT_KIND_COUNT] = {
    [EVENT_PAUSE] = {2, {"who", "for"}},
    [EVENT_STALL] = {2, {"who", "for"}},
    [EVENT_SLOW] = {3, {"who", "factor", "for"}},
    [EVENT_CRASH] = {1, {"who"}},
    [EVENT_STOP] = {1, {"who"}},
    [EVENT_START] = {1, {"who", "set"}},
    [EVENT_NETWORK_CUT] = {2, {"who", "for"}},
    [EVENT_NETWORK_SLOW] = {3, {"who", "latency", "for"}},
    [EVENT_ADD_PARTITIONS] = {2, {"topic", "partitions"}},
    [EVENT_BROKER_CRASH] = {1, {"broker", "group"}},
    [EVENT_BROKER_STOP] = {1, {"broker", "group"}},
    [EVENT_BROKER_START] = {0, {"broker", "group"}},
    [EVENT_ELECT_LEADERS] = {0, {NULL}},
};

static EventKind read_kind(const Node *node)
{
    const char *names[EVENT_KIND_COUNT + 1] = {0};
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        names[kind] = event_kind_name(kind);
    node_is_object(node, NULL);
    node_require(node, "do");
    const EventKind kind = (EventKind)node_choice(MEMBER(node, "do"), 0, names);
    const char *const *fields = KINDS[kind].fields;
    node_is_object(node, (const char *const[]){"at", "do", "id", fields[0], fields[1], fields[2], NULL});
    node_require(node, "at");
    for (int i = 0; i < KINDS[kind].required; i++)
        node_require(node, fields[i]);
    return kind;
}

static double number_as_loaded(const cJSON *entry, const char *key)
{
    const cJSON *json = json_get(entry, key);
    return cJSON_IsString(json)   ? g_ascii_strtod(json->valuestring, NULL)
           : cJSON_IsNumber(json) ? json->valuedouble
                                  : 0;
}

/* Whether the file as it was loaded had this consumer, before an override of `count` or `threads`. */
static bool was_removed_by_override(const Document *document, const char *name)
{
    const cJSON *entries = json_get(document->as_loaded, "consumers");
    for (const cJSON *entry = cJSON_IsObject(entries) ? entries->child : NULL; entry != NULL;
         entry = entry->next) {
        if (!g_str_has_prefix(name, entry->string))
            continue;
        char *rest = (char *)name + strlen(entry->string);
        bool in_range = true;
        if (rest[0] == '-' && g_ascii_isdigit(rest[1]))
            in_range = (double)g_ascii_strtoull(rest + 1, &rest, 10) < number_as_loaded(entry, "count");
        if (rest[0] == '-' && rest[1] == 't' && g_ascii_isdigit(rest[2]))
            in_range &= (double)g_ascii_strtoull(rest + 2, &rest, 10) < number_as_loaded(entry, "threads");
        if (in_range && *rest == '\0')
            return true;
    }
    return false;
}

static const Target *read_target(const Node *who)
{
    const Scenario *scenario = who->reader->scenario;
    Nearest nearest = {.typed = node_text(who, "")};
    const Target *target = g_hash_table_lookup(who->reader->targets, nearest.typed);
    if (target == NULL && was_removed_by_override(who->reader->document, nearest.typed)) {
        node_warn(who->parent, "skipped: an override removed %s", nearest.typed);
    } else if (target == NULL) {
        for (int i = 0; i < scenario->entry_count; i++)
            nearest_offer(&nearest, scenario->entries[i].name);
        for (int i = 0; i < scenario->consumer_count; i++)
            nearest_offer(&nearest, scenario->consumers[i].name);
        node_refuse_unknown(who, "consumer", &nearest);
    }
    return target;
}

static const ConsumerSpec *read_start_spec(const Node *set, const Node *consumers, const EntrySpec *entry)
{
    if (!node_is_object(set, CONSUMER_KEYS))
        return entry->spec;
    g_autoptr(cJSON) merged = cJSON_Duplicate(json_get(consumers->json, entry->name), true);
    for (Node field = {0}; node_next(set, &field);) {
        if (g_strv_contains((const char *const[]){"count", "threads", "start", NULL}, field.key))
            node_refuse(&field,
                        "a start event cannot change this; give the other processes an entry of their own");
        else if (strcmp(field.key, "config") != 0 || !cJSON_IsObject(field.json))
            json_set(merged, field.key, cJSON_Duplicate(field.json, true));
        else
            for (Node setting = {0}; node_next(&field, &setting);)
                json_set(json_ensure_object(merged, "config"), setting.key,
                         cJSON_Duplicate(setting.json, true));
    }
    Node merged_node = *set;
    merged_node.json = merged;
    return read_consumer_spec(&merged_node);
}

static int read_broker(const Node *node)
{
    const char *text = node_text(node, NULL);
    if (text != NULL && g_ascii_isalpha(text[0])) {
        node_choice(node, 0, (const char *const[]){"coordinator", NULL});
        return BROKER_COORDINATOR;
    }
    return (int)node_integer(node, BROKER_ALL_DOWN, 0, LIMIT_BROKERS);
}

/* False for an event that is skipped. */
static bool read_event(const Node *node, const Node *consumers, EventSpec *event)
{
    const Scenario *scenario = node->reader->scenario;
    *event = (EventSpec){.number = node->index, .kind = read_kind(node)};
    event->at = node_duration(MEMBER(node, "at"), 0);
    event->length = read_distribution(MEMBER(node, "for"));
    event->factor = node_number(MEMBER(node, "factor"), 1, 1e-3, 1e6);
    event->latency = node_duration(MEMBER(node, "latency"), 0);
    event->partitions = (int)node_integer(MEMBER(node, "partitions"), 1, 1, LIMIT_PARTITIONS);
    event->broker = read_broker(MEMBER(node, "broker"));
    if (node_present(MEMBER(node, "topic")))
        event->topic = read_topic_name(MEMBER(node, "topic"));
    if (node_present(MEMBER(node, "who"))) {
        const Target *target = read_target(MEMBER(node, "who"));
        if (target == NULL)
            return false;
        event->first_consumer = target->first_consumer;
        event->consumer_count = target->consumer_count;
        event->spec = read_start_spec(MEMBER(node, "set"), consumers, target->entry);
    }
    if (event->at >= scenario->duration)
        node_warn(node, "skipped: the run ends at %s", units_exact(scenario->duration).text);
    return event->at < scenario->duration;
}

static int compare_events(const void *a, const void *b)
{
    const EventSpec *left = a;
    const EventSpec *right = b;
    return left->at != right->at ? (left->at > right->at) - (left->at < right->at)
                                 : left->number - right->number;
}

static void grow_topic(const Node *events, const EventSpec *event)
{
    Scenario *scenario = events->reader->scenario;
    Traffic *traffic = &scenario->topics[event->topic].traffic;
    const Node place = {.reader = events->reader, .parent = events, .index = event->number};
    if (event->partitions <= traffic_most_partitions(traffic))
        node_refuse(MEMBER(&place, "partitions"), "the topic has %d by then, and can only grow",
                    traffic_most_partitions(traffic));
    if (traffic->size_count > LIMIT_TOPIC_GROWTHS)
        node_refuse(&place, "a topic can grow at most the limit of %d times", LIMIT_TOPIC_GROWTHS);
    TopicSize *sizes = SCENARIO_NEW(scenario, TopicSize, traffic->size_count + 1);
    memcpy(sizes, traffic->sizes, (size_t)traffic->size_count * sizeof *sizes);
    sizes[traffic->size_count++] = (TopicSize){event->at, event->partitions};
    traffic->sizes = sizes;
}

void read_events(const Node *events, const Node *consumers)
{
    Scenario *scenario = events->reader->scenario;
    if (!node_is_array(events))
        return;
    const int count = cJSON_GetArraySize(events->json);
    if (count > LIMIT_EVENTS)
        node_refuse(events, "there are more than the limit of %d events", LIMIT_EVENTS);
    scenario->events = SCENARIO_NEW(scenario, EventSpec, MIN(count, LIMIT_EVENTS));
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (Node node = {0}; node_next(events, &node);) {
        scenario->event_count += read_event(&node, consumers, &scenario->events[scenario->event_count]);
        const char *id = node_text(MEMBER(&node, "id"), NULL);
        if (id != NULL && !g_hash_table_add(ids, (void *)id))
            node_refuse(MEMBER(&node, "id"), "an earlier event has the id \"%.100s\" too", id);
    }
    qsort(scenario->events, (size_t)scenario->event_count, sizeof(EventSpec), compare_events);
    for (int i = 0; i < scenario->event_count && !node_failed(events); i++)
        if (scenario->events[i].kind == EVENT_ADD_PARTITIONS)
            grow_topic(events, &scenario->events[i]);
}
