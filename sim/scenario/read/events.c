#include "scenario/read/events.h"

#include "scenario/faults/nodes.h"
#include "scenario/faults/who.h"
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

static void read_pod_event(const Node *node, const WhoPart *part, EventSpec *event)
{
    if (!part->is_whole_entry)
        node_refuse(MEMBER(node, "who"), "a %s is of a whole entry, here \"%s\"%s",
                    event_kind_name(event->kind), part->target.entry->name,
                    event->kind == EVENT_DEPLOY ? "; for a canary, give it \"steps\"" : "");
    const PodTimes times = read_pod_times(node);
    event->times = scenario_keep(node->reader->scenario, g_memdup2(&times, sizeof times));
    event->rollout = read_rollout(node);
    event->count = (int)node_integer(MEMBER(node, "count"));
}

/* Reads all that does not depend on whom the event befalls. */
static EventSpec read_event(const Node *node)
{
    EventSpec event = {.number = node->index, .kind = read_kind(node)};
    event.at = node_duration(MEMBER(node, "at"));
    event.length = read_distribution(MEMBER(node, "for"));
    event.factor = node_number(MEMBER(node, "factor"));
    event.latency = node_duration(MEMBER(node, "latency"));
    event.partitions = (int)node_integer(MEMBER(node, "partitions"));
    event.broker = read_broker(MEMBER(node, "broker"));
    if (node_present(MEMBER(node, "topic")))
        event.topic = read_topic_name(MEMBER(node, "topic"));
    return event;
}

static EventSpec aim_event(const Node *node, EventSpec event, const WhoPart *part)
{
    event.dependency = part->dependency;
    event.first_consumer = part->target.first_consumer;
    event.consumer_count = part->target.consumer_count;
    event.portion = part->portion;
    event.who_item = part->item;
    if (event.dependency != NULL && event.kind != EVENT_FAIL && event.kind != EVENT_SLOW)
        node_refuse(MEMBER(node, "who"), "this is a dependency, which can only \"fail\" or be \"slow\"");
    else if (event.kind == EVENT_DEPLOY || event.kind == EVENT_SCALE)
        read_pod_event(node, part, &event);
    else if (event.kind == EVENT_ZONE_LOSS && event.consumer_count > 0 && !part->is_whole_entry)
        node_refuse(MEMBER(node, "who"), "name whole entries; the zone decides which of their pods are lost");
    read_node_event(node, &event);
    return event;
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

/* An event becomes one EventSpec for each part of its "who". A part without consumers is for the cluster. */
static void add_event(const Node *node, GArray *list)
{
    const Scenario *scenario = node->reader->scenario;
    const EventSpec event = read_event(node);
    const bool has_who = fields_have(EVENT_FORMS[event.kind].fields, "who");
    g_autoptr(GArray) parts =
        has_who ? read_who(MEMBER(node, "who")) : g_array_new(FALSE, FALSE, sizeof(WhoPart));
    if (!has_who || event.kind == EVENT_ZONE_LOSS)
        g_array_append_vals(parts, &(WhoPart){0}, 1);
    for (guint i = 0; i < parts->len; i++)
        add_repeats(node, aim_event(node, event, &g_array_index(parts, WhoPart, i)), list);
    if (parts->len > 0 && event.at >= scenario->duration)
        node_warn_as(node, WARNING_SKIPPED, "skipped: the run ends at %s",
                     units_exact(scenario->duration).text);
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
        add_event(&node, list);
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
