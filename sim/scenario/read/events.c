#include "scenario/read/events.h"

#include "scenario/application/dependencies.h"
#include "scenario/json/node_warning.h"
#include "scenario/read/distribution.h"
#include "scenario/read/event_specs.h"
#include "scenario/read/pod_times.h"
#include "scenario/read/pods.h"
#include "scenario/read/targets.h"
#include "scenario/read/topics.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static EventKind read_kind(const Node *node)
{
    const char *names[EVENT_KIND_COUNT + 1] = {0};
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        names[kind] = event_kind_name(kind);
    node_is_object(node, NULL);
    node_require(node, "do");
    const EventKind kind = (EventKind)node_choice_among(MEMBER(node, "do"), 0, names);
    node_is_object(node, EVENT_FORMS[kind].fields);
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
        node_warn_as(who->parent, WARNING_SKIPPED, "skipped: an override removed %s", nearest.typed);
    } else if (target == NULL) {
        for (int i = 0; i < scenario->entry_count; i++)
            nearest_offer(&nearest, scenario->entries[i].name);
        for (int i = 0; i < scenario->consumer_count; i++)
            nearest_offer(&nearest, scenario->consumers[i].name);
        for (int i = 0; i < scenario->dependency_count; i++)
            nearest_offer(&nearest, scenario->dependencies[i].name);
        node_refuse_unknown(who, "consumer", &nearest);
    }
    return target;
}

static int read_broker(const Node *node)
{
    const char *text = node_text(node, NULL);
    if (text == NULL)
        return BROKER_ALL_DOWN;
    if (!g_ascii_isalpha(text[0]))
        return (int)node_integer(node);
    node_choice(node);
    return BROKER_COORDINATOR;
}

static void read_pod_event(const Node *node, const Target *target, EventSpec *event)
{
    if (strcmp(node_text(MEMBER(node, "who"), ""), target->entry->name) != 0)
        node_refuse(MEMBER(node, "who"), "a %s is of a whole entry, here \"%s\"",
                    event_kind_name(event->kind), target->entry->name);
    const PodTimes times = read_pod_times(node);
    event->times = scenario_keep(node->reader->scenario, g_memdup2(&times, sizeof times));
    event->rollout = read_rollout(node);
    event->count = (int)node_integer(MEMBER(node, "count"));
}

/* Returns false for an event that is skipped. */
static bool read_event(const Node *node, EventSpec *event)
{
    const Scenario *scenario = node->reader->scenario;
    *event = (EventSpec){.number = node->index, .kind = read_kind(node)};
    event->at = node_duration(MEMBER(node, "at"));
    event->length = read_distribution(MEMBER(node, "for"));
    event->factor = node_number(MEMBER(node, "factor"));
    event->latency = node_duration(MEMBER(node, "latency"));
    event->partitions = (int)node_integer(MEMBER(node, "partitions"));
    event->broker = read_broker(MEMBER(node, "broker"));
    if (node_present(MEMBER(node, "topic")))
        event->topic = read_topic_name(MEMBER(node, "topic"));
    event->dependency = find_dependency(scenario, node_text(MEMBER(node, "who"), ""));
    if (event->dependency != NULL && event->kind != EVENT_FAIL && event->kind != EVENT_SLOW)
        node_refuse(MEMBER(node, "who"), "this is a dependency, which can only \"fail\" or be \"slow\"");
    if (event->dependency == NULL && node_present(MEMBER(node, "who"))) {
        const Target *target = read_target(MEMBER(node, "who"));
        if (target == NULL)
            return false;
        event->first_consumer = target->first_consumer;
        event->consumer_count = target->consumer_count;
        if (event->kind == EVENT_DEPLOY || event->kind == EVENT_SCALE)
            read_pod_event(node, target, event);
    }
    if (event->at >= scenario->duration)
        node_warn_as(node, WARNING_SKIPPED, "skipped: the run ends at %s",
                     units_exact(scenario->duration).text);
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
    if (event->at <= traffic->created_at && traffic->created_at > 0)
        node_refuse(&place, "the topic is created at %s, and can grow only after that",
                    units_exact(traffic->created_at).text);
    if (traffic->size_count > LIMIT_TOPIC_GROWTHS)
        node_refuse(&place, "a topic can grow at most the limit of %d times", LIMIT_TOPIC_GROWTHS);
    TopicSize *sizes = SCENARIO_NEW(scenario, TopicSize, traffic->size_count + 1);
    memcpy(sizes, traffic->sizes, (size_t)traffic->size_count * sizeof *sizes);
    sizes[traffic->size_count++] = (TopicSize){event->at, event->partitions};
    traffic->sizes = sizes;
}

/* Without "times", an event with "every" repeats until the run ends. */
static void add_repeats(const Node *node, EventSpec event, GArray *list)
{
    const Micros every = node_duration_or(MEMBER(node, "every"), NEVER);
    const int64_t times = every != NEVER && !node_present(MEMBER(node, "times"))
                              ? INT32_MAX
                              : node_integer(MEMBER(node, "times"));
    if (every < SECOND)
        node_refuse(MEMBER(node, "every"), "it must be at least 1s (a bare number is milliseconds)");
    if (times > 1)
        node_require(node, "every");
    for (int64_t n = 0; n < times && event.at < node->reader->scenario->duration && !node_failed(node); n++) {
        g_array_append_val(list, event);
        event.at += MIN(every, LIMIT_DURATION);
        if (list->len > LIMIT_EVENTS)
            node_refuse(node, "with its repeats there are more than the limit of %d events", LIMIT_EVENTS);
    }
}

void read_events(const Node *events, const Node *consumers)
{
    Scenario *scenario = events->reader->scenario;
    /* The array is never NULL, since C does not allow even 0 to be added to a null pointer. */
    scenario->events = SCENARIO_NEW(scenario, EventSpec, 0);
    if (!node_is_array(events))
        return;
    if (cJSON_GetArraySize(events->json) > LIMIT_EVENTS)
        node_refuse(events, "there are more than the limit of %d events", LIMIT_EVENTS);
    GArray *list = g_array_new(TRUE, FALSE, sizeof(EventSpec));
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (Node node = {0}; node_next(events, &node);) {
        EventSpec event;
        if (read_event(&node, &event))
            add_repeats(&node, event, list);
        const char *id = node_text(MEMBER(&node, "id"), NULL);
        if (id != NULL && !g_hash_table_add(ids, (void *)id))
            node_refuse(MEMBER(&node, "id"), "an earlier event has the id \"%.100s\" too", id);
    }
    g_array_sort(list, compare_events);
    scenario->event_count = (int)list->len;
    scenario->events = scenario_keep(scenario, g_array_free(list, FALSE));
    read_event_specs(events, consumers);
    for (int i = 0; i < scenario->event_count && !node_failed(events); i++)
        if (scenario->events[i].kind == EVENT_ADD_PARTITIONS)
            grow_topic(events, &scenario->events[i]);
}
