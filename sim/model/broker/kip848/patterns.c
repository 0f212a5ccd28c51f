#include "model/broker/kip848/patterns.h"

#include "model/broker/kip848/targets.h"

#include <string.h>

#define LEAST_TIME_BETWEEN_MATCHES (10 * SECOND)

/* Whether the group has the matches of that pattern, or with NULL of any. They go with their last subscriber.
 */
static bool has_matched(const Kip848Group *group, const TopicPattern *pattern)
{
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        const Kip848Member *member = place->data;
        if (member->has_matched_pattern &&
            (pattern == NULL || strcmp(member->facts.subscription->pattern->text, pattern->text) == 0))
            return true;
    }
    return false;
}

static Subscription *subscription_of_matches(const Kip848Member *member, const TopicPattern *pattern)
{
    const TopicSet topics = member->has_matched_pattern
                                ? pattern_topics_at(pattern, member->group->patterns_matched_at)
                                : (TopicSet){0, pattern->stages[0].topics.topics};
    Subscription *subscription = subscription_new(topics, &(AssignorList){0});
    subscription->pattern = pattern;
    return subscription;
}

Subscription *patterns_admit(Kip848Member *member, Subscription *asked)
{
    Kip848Group *group = member->group;
    member->has_matched_pattern = asked->pattern != NULL && has_matched(group, asked->pattern);
    if (asked->pattern == NULL)
        return subscription_ref(asked);
    if (!member->has_matched_pattern)
        group->next_match_at = has_matched(group, NULL)
                                   ? group->patterns_matched_at + LEAST_TIME_BETWEEN_MATCHES + 1
                                   : group->engine->now;
    group->has_patterns = true;
    return subscription_of_matches(member, asked->pattern);
}

static Micros next_topic_creation(const Kip848Group *group)
{
    const Scenario *scenario = group->group->world->scenario;
    Micros next = NEVER;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        if (topic->traffic.created_at > group->engine->now)
            next = MIN(next, topic->traffic.created_at);
    return next;
}

void patterns_match_if_due(Kip848Group *group)
{
    const Micros now = group->engine->now;
    if (!group->has_patterns || now < group->next_match_at)
        return;
    group->patterns_matched_at = now;
    group->next_match_at = MAX(next_topic_creation(group), now + LEAST_TIME_BETWEEN_MATCHES + 1);
    bool has_changed = false;
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        Kip848Member *member = place->data;
        Subscription *before = member->facts.subscription;
        if (before->pattern == NULL)
            continue;
        member->has_matched_pattern = true;
        member->facts.subscription = subscription_of_matches(member, before->pattern);
        has_changed |= !topic_set_equal(&before->topics, &member->facts.subscription->topics);
        subscription_unref(before);
    }
    if (has_changed)
        kip848_raise_epoch(group,
                           (RebalanceTrigger){.cause = CAUSE_PATTERN_MATCHED, .consumer = TRACE_NOBODY});
}
