#include "scenario/application/subscription.h"

#include "scenario/read/topics.h"
#include "scenario/scenario_limits.h"

#include <string.h>

/* A pattern that backtracks without end is stopped after this many steps on one name. */
#define PATTERN_STEP_LIMIT "(*LIMIT_MATCH=20000)"

static TopicSet keep_topics(const Node *entry, const int *topics, int count)
{
    entry->reader->subscriptions += count;
    if (entry->reader->subscriptions > LIMIT_SUBSCRIPTIONS)
        node_refuse(entry, "with this entry there are more than the limit of %d subscriptions to a topic",
                    LIMIT_SUBSCRIPTIONS);
    int *kept = SCENARIO_NEW(entry->reader->scenario, int, count);
    memcpy(kept, topics, (size_t)count * sizeof(int));
    return (TopicSet){count, kept};
}

static TopicSet read_topic_list(const Node *list)
{
    const Scenario *scenario = list->reader->scenario;
    const bool listed = node_is_array(list);
    g_autoptr(PartitionList) topics =
        partition_list_new(listed ? cJSON_GetArraySize(list->json) : scenario->topic_count);
    for (; !listed && topics->count < scenario->topic_count; topics->count++)
        topics->ids[topics->count] = topics->count;
    for (Node name = {0}; node_next(list, &name);)
        topics->ids[topics->count++] = read_topic_name(&name);
    if (topics->count == 0)
        node_refuse(list, "name at least one topic, or leave the key out for all");
    g_autoptr(PartitionList) set = partition_list_as_set(topics);
    return keep_topics(list->parent, set->ids, set->count);
}

typedef enum MatchedPart { MATCHES_WHOLE, MATCHES_START, MATCHES_ANYWHERE } MatchedPart;

/* Returns NULL for a pattern that it has refused. It is compiled alone first, as brackets around it could
 * mend it. */
static GRegex *compile_pattern(const Node *node, const char *text, MatchedPart part)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *whole =
        g_strdup_printf(PATTERN_STEP_LIMIT "%s(?:%s)%s", part == MATCHES_ANYWHERE ? "" : "^", text,
                        part == MATCHES_WHOLE ? "$" : "");
    if (strlen(text) > LIMIT_PATTERN_LENGTH) {
        node_refuse(node, "it is longer than the limit of %d characters", LIMIT_PATTERN_LENGTH);
        return NULL;
    }
    g_autoptr(GRegex) alone = g_regex_new(text, G_REGEX_RAW, 0, &error);
    GRegex *regex = alone != NULL ? g_regex_new(whole, G_REGEX_RAW, 0, &error) : NULL;
    if (regex == NULL)
        node_refuse(node, "\"%.100s\" is not a regular expression; write one such as \"orders-.*\"", text);
    return regex;
}

static TopicSet match_topics(const Node *node, const char *text, MatchedPart part)
{
    const Scenario *scenario = node->reader->scenario;
    g_autoptr(GRegex) regex = compile_pattern(node, text, part);
    g_autofree int *topics = g_new0(int, (size_t)scenario->topic_count + 1);
    int count = 0;
    for (int topic = 0; topic < scenario->topic_count && !node_failed(node); topic++) {
        g_autoptr(GError) error = NULL;
        if (g_regex_match_full(regex, scenario->topics[topic].name, -1, 0, 0, NULL, &error))
            topics[count++] = topic;
        if (error != NULL)
            node_refuse(node, "it takes too many steps to match the topic \"%s\"",
                        scenario->topics[topic].name);
    }
    if (count == 0)
        node_refuse(node,
                    "\"%.100s\" matches no topic; it is a regular expression for %s, such as \"orders-.*\"",
                    text,
                    part == MATCHES_ANYWHERE ? "a part of a name"
                    : part == MATCHES_START  ? "the start of a name"
                                             : "a whole name");
    /* Each topic that is tried counts towards the limit, which then bounds the time that reading takes. */
    node->reader->subscriptions += scenario->topic_count - count;
    return keep_topics(node->parent, topics, count);
}

/* The first time after `time` at which one of the topics is created, or NEVER. */
static Micros next_creation(const Scenario *scenario, TopicSet topics, Micros time)
{
    Micros next = NEVER;
    for (int i = 0; i < topics.count; i++) {
        const Micros created_at = scenario->topics[topics.topics[i]].traffic.created_at;
        next = created_at > time ? MIN(next, created_at) : next;
    }
    return next;
}

static void list_matches(const Node *entry, TopicSet topics, TopicPattern *pattern)
{
    Scenario *scenario = entry->reader->scenario;
    g_autofree int *existing = g_new0(int, (size_t)topics.count + 1);
    GArray *stages = g_array_new(FALSE, FALSE, sizeof(PatternMatches));
    for (Micros from = 0; from != NEVER && !node_failed(entry);
         from = next_creation(scenario, topics, from)) {
        int count = 0;
        for (int i = 0; i < topics.count; i++)
            if (scenario->topics[topics.topics[i]].traffic.created_at <= from)
                existing[count++] = topics.topics[i];
        g_array_append_vals(stages, &(PatternMatches){from, keep_topics(entry, existing, count)}, 1);
    }
    pattern->stage_count = (int)stages->len;
    pattern->stages = scenario_keep(scenario, g_array_free(stages, FALSE));
}

/* Only the consumer protocol can leave the matching to the coordinator, and some clients then always do. */
static bool read_matcher(const Node *entry, const ConsumerSpec *spec)
{
    const Node node = node_member(entry, "pattern_matched_by");
    const bool is_kip848 = spec->settings.group_protocol == PROTOCOL_CONSUMER;
    const bool must_be_broker = is_kip848 && spec->behaviour.leaves_patterns_to_coordinator;
    const bool by_broker = node_present(&node) ? node_choice(&node) == 1 : must_be_broker;
    if (by_broker && !is_kip848)
        node_refuse_clash(&node, MEMBER(MEMBER(entry, "config"), "group.protocol"),
                          "the broker matches patterns only under group.protocol=consumer");
    if (must_be_broker && !by_broker)
        node_refuse(&node, "under group.protocol=consumer %s always leaves that to the broker",
                    spec->release.family->name);
    if (by_broker && spec->framework.kind != FRAMEWORK_NONE)
        node_refuse_clash(&node, MEMBER(entry, "framework"), "%s always has the client match its pattern",
                          framework_facts(spec->framework.kind)->name);
    return by_broker;
}

void read_subscription(const Node *entry, ConsumerSpec *spec)
{
    const Node node = node_member(entry, "pattern");
    const char *text = node_text(&node, NULL);
    if (text == NULL) {
        spec->topics = read_topic_list(MEMBER(entry, "topics"));
        if (node_present(MEMBER(entry, "pattern_matched_by")))
            node_require(entry, "pattern");
        return;
    }
    if (node_present(MEMBER(entry, "topics")))
        node_refuse_clash(&node, MEMBER(entry, "topics"),
                          "a consumer has \"topics\" or a \"pattern\", and not both; unset one with null");
    TopicPattern *pattern = SCENARIO_NEW(entry->reader->scenario, TopicPattern, 0);
    pattern->text = text;
    pattern->is_matched_by_broker = read_matcher(entry, spec);
    const MatchedPart own_part = spec->behaviour.patterns_match_anywhere ? MATCHES_ANYWHERE
                                 : spec->behaviour.patterns_match_prefix ? MATCHES_START
                                                                         : MATCHES_WHOLE;
    spec->topics = match_topics(&node, text, pattern->is_matched_by_broker ? MATCHES_WHOLE : own_part);
    list_matches(entry, spec->topics, pattern);
    spec->pattern = pattern;
}

/* What a real client does about a missing topic hangs on whether the brokers create topics by themselves. */
static void refuse_missing_topics(const Node *place, const ConsumerSpec *spec, Micros start)
{
    const Scenario *scenario = place->reader->scenario;
    for (int i = 0; i < spec->topics.count && spec->pattern == NULL; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        if (topic->traffic.created_at > start)
            node_refuse(
                place,
                "it subscribes by name to \"%s\", which is created only at %s; give it a \"pattern\", or "
                "\"topics\" without that one",
                topic->name, units_exact(topic->traffic.created_at).text);
    }
}

void check_subscriptions(const Node *root)
{
    const Scenario *scenario = root->reader->scenario;
    const Node consumers = node_member(root, "consumers");
    const Node events = node_member(root, "events");
    Micros last_creation = 0;
    for (int topic = 0; topic < scenario->topic_count; topic++)
        last_creation = MAX(last_creation, scenario->topics[topic].traffic.created_at);
    for (Node node = {0}; node_next(&consumers, &node);)
        refuse_missing_topics(&node, scenario->entries[node.index].spec, scenario->entries[node.index].start);
    for (int i = 0; i < scenario->event_count && !node_failed(root); i++) {
        const EventSpec *event = &scenario->events[i];
        const Node place = {.reader = root->reader, .parent = &events, .index = event->number};
        const bool starts =
            event->kind == EVENT_START || event->kind == EVENT_DEPLOY || event->kind == EVENT_SCALE;
        if (starts && event->at < last_creation)
            refuse_missing_topics(&place, event->spec, event->at);
    }
}
