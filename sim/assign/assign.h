/* The assignors: pure functions from subscriptions and claims to an assignment. */
#pragma once

#include "kafka/behaviour.h"
#include "kafka/subscription.h"

typedef struct AssignMember {
    const char *id;
    const char *instance_id; /* NULL for a dynamic member */
    const Subscription *subscription;
} AssignMember;

/* The ids of a topic's partitions, as far as the leader knows them. */
typedef struct TopicExtent {
    int first;
    int count;
    const char *name;
} TopicExtent;

typedef struct AssignInput {
    const AssignorBehaviour *behaviour; /* of the leader's or the coordinator's release */
    const AssignMember *members;        /* at least one */
    int member_count;
    const TopicExtent *topics; /* by topic number; at least one */
    int topic_count;
    const TopicSet *leaders_topics; /* NULL for the coordinator, which is no member */
} AssignInput;

/* Returns a new array with a PartitionList for each member, in the order of the input, or NULL where the
 * real assignor, or the leader's check of its result, throws.
 *
 * A member gets only partitions of its own topics. Every partition of a subscribed topic goes to somebody,
 * except that the cooperative assignor holds back those that change hands, and that
 * ASSIGNOR_OVER_LEADERS_TOPICS loses some if subscriptions differ. Given two claims to one
 * partition, a sticky assignor may give it twice, even within one list (KAFKA-7026). The uniform assignor
 * trusts that claims do not overlap. */
GPtrArray *assign(Assignor assignor, const AssignInput *input);
