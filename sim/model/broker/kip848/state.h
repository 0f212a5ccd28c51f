/* The state of a group under the consumer protocol, as Kafka's ConsumerGroup has it, and what must hold of
 * it. */
#pragma once

#include "model/broker/group.h"

/* Kafka's MemberState */
typedef enum Kip848State {
    MEMBER_STABLE,     /* it has all of its target as of its own epoch */
    MEMBER_UNREVOKED,  /* it has been told to give up partitions, and has not said that it has */
    MEMBER_UNRELEASED, /* it waits for partitions that other members still hold */
} Kip848State;

typedef struct Kip848Member {
    struct Kip848Group *group;
    RosterEntry facts; /* its `assignment` is sorted, and is what the member may have now */
    GList place;
    bool is_classic;
    bool is_away;             /* a static member that has left for now */
    bool has_matched_pattern; /* it subscribes by a pattern that the coordinator has matched */
    int preferred_assignor;   /* a ServerAssignor */
    Kip848State state;
    int epoch;
    int previous_epoch;
    int counted_in; /* the last target that it was counted as reconciled to */
    PartitionList *target;
    PartitionList *revoking;
    Timer session;
    Micros renewed_at; /* when its session last began */
    bool is_resting;   /* its session is held open (broker/resting.h) */
    Timer deadline;    /* to revoke; for a classic member, to join or to sync */
} Kip848Member;

typedef struct PartitionHolder {
    const Kip848Member *member; /* the one that has the partition or has yet to revoke it, or NULL */
    int since_epoch;
} PartitionHolder;

typedef struct Kip848Group {
    Group *group;
    Engine *engine;
    const ClusterSpec *spec;
    bool active; /* otherwise the group is classic */
    int epoch;
    int target_epoch;
    RebalanceTrigger trigger; /* of the first rise in the epoch since the last target */
    Micros next_target_at;    /* no target is computed before this time */
    Micros next_growth_at;    /* of any topic that the group reads */
    bool has_patterns;        /* some member has asked it to match one; the next two hold only then */
    Micros patterns_matched_at;
    Micros next_match_at;
    int reconciled; /* members that are stable at the target's epoch */
    GQueue members;
    int classic_members;
    GHashTable *by_id;
    GHashTable *by_instance;
    PartitionHolder *holders; /* one for each partition that the group reads */
    bool inherited_overlap; /* a classic leader had given some partition to two members before the upgrade */
} Kip848Group;

/* The entry of a partition of a topic that the group reads. */
PartitionHolder *kip848_holder(const Kip848Group *group, int partition);

/* Gives the member these partitions to have and to revoke, and releases any others that it held. It takes
 * over both lists, which are sorted and may be NULL. No other member may hold any of them. */
void kip848_set_assignment(Kip848Member *member, PartitionList *assigned, PartitionList *revoking, int epoch);

/* Asserts what holds between events. Whatever changes the group calls this last. */
void kip848_check(const Kip848Group *group);
