/* What a member tells the leader, through the coordinator, when it joins a classic group. */
#pragma once

#include "engine/micros.h"
#include "kafka/assignor.h"
#include "kafka/partitions.h"

/* The topics that a pattern matches from some time on. */
typedef struct PatternMatches {
    Micros from;
    TopicSet topics;
} PatternMatches;

/* A subscription by a regular expression. Topics are only ever created, so its matches only grow. */
typedef struct TopicPattern {
    const char *text;
    bool is_matched_by_broker; /* otherwise the client matches it against its own metadata */
    int stage_count;
    const PatternMatches *stages; /* in order of time; the first is from time 0 */
} TopicPattern;

TopicSet pattern_topics_at(const TopicPattern *pattern, Micros time);

/* How a subscription ends on the wire. Version 1 added the partitions that the member owns (KIP-429). */
typedef enum SubscriptionForm {
    SUBSCRIPTION_PLAIN,
    SUBSCRIPTION_EXTENDED,  /* it has version 1 or later */
    SUBSCRIPTION_CUT_SHORT, /* it claims version 1, and lacks that field */
} SubscriptionForm;

/* It is reference-counted, and is not changed once it is shared. A generation that the client's release does
 * not send is NO_GENERATION. */
typedef struct Subscription {
    TopicSet topics;
    AssignorList assignors;
    SubscriptionForm form;
    const TopicPattern *pattern; /* one that the coordinator is to match in place of `topics`, or NULL */
    PartitionList *owned;        /* empty for an eager member, which has revoked everything */
    int generation;
    int cooperative_generation;
    PartitionList *sticky_memory; /* StickyAssignor's last result here; NULL before the first */
    int sticky_generation;
} Subscription;

/* It begins with no claims and no generations. The topics must outlive it. */
Subscription *subscription_new(TopicSet topics, const AssignorList *assignors);
Subscription *subscription_ref(Subscription *subscription);
void subscription_unref(Subscription *subscription);

/* Whether the two would be the same bytes (MemberMetadata.matches). */
bool subscription_equal(const Subscription *a, const Subscription *b);

/* A copy that lists one assignor, which is all that the coordinator's log keeps. */
Subscription *subscription_for_assignor(const Subscription *subscription, Assignor assignor);
