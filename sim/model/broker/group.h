/* What both protocols share of a group: where it lives, its member ids, its writes to the offsets log, and
 * its part of the trace. */
#pragma once

#include "model/broker/cluster.h"

/* A member that commits after every batch sends none of those commits during a skip. That is sound only
 * while the group would accept them all, so the group interrupts the skip before any change that could
 * refuse one. */
typedef struct SkippingCommitter {
    GList place;
    void (*settle)(void *context);    /* applies the member's last commit */
    void (*interrupt)(void *context); /* applies that commit and ends the skip, by offsets_end_skip */
    void *context;
} SkippingCommitter;

struct Group {
    Cluster *cluster;
    World *world;
    int number;
    int64_t offsets_partition; /* its partition of __consumer_offsets */
    int host;                  /* the broker that has it or is loading it, or NO_BROKER */
    Timer load;                /* set while it is being loaded */
    MemberId last_member_id;
    RandomKey key;                /* of member ids, and of what their hash order decides */
    struct ClassicGroup *classic; /* at most one of these two has members */
    struct Kip848Group *kip848;
    GQueue skipping_committers;
    GQueue resting_members; /* resting.h */
    GQueue timed_commits;
};

/* The leader of the group's partition of __consumer_offsets, which may have crashed. It is NO_BROKER if
 * there is none. */
int group_coordinator(const Group *group);

static inline bool group_is_loaded(const Group *group)
{
    return group->host != NO_BROKER && !timer_is_set(&group->load);
}

typedef struct WritePlan {
    Micros delay;
    bool times_out;
} WritePlan;

/* How a write to the offsets log would go if it began now. It takes no longer than
 * offsets.commit.timeout.ms. */
WritePlan group_plan_write(const Group *group);

static inline MemberId group_new_member_id(Group *group)
{
    return ++group->last_member_id;
}

/* Whether a classic member's timeout is within group.min.session.timeout.ms and
 * group.max.session.timeout.ms. */
bool group_allows_session(const Group *group, Micros session_timeout);

/* Wakes every resting member, cuts every run of writes, and ends the skip of every SkippingCommitter. Call it
 * before a change that could refuse a commit, so that their last commits are judged by the state in which
 * they were made. */
void group_interrupt_skips(Group *group);

/* What set a rebalance off, or let a join phase end. */
typedef struct RebalanceTrigger {
    TraceCause cause;
    int consumer; /* or TRACE_NOBODY */
    JoinReason reason;
} RebalanceTrigger;

void group_trace(const Group *group, TraceEvent *event);
void group_trace_rebalance(const Group *group, RebalanceTrigger trigger);
void group_trace_share(const Group *group, int consumer, int generation, const PartitionList *partitions);

/* These two trace the change and interrupt the group's skips, so they must be called before the member is
 * removed or given a new id. `timeout` is the one that the member missed, or 0. */
void group_note_removal(Group *group, int consumer, TraceCause cause, Micros timeout);
void group_note_replacement(Group *group, int consumer);

/* Makes one of the coordinator's deadlines, which under jitter fires a little late. */
void group_timer_init(const Group *group, Timer *timer, TimerFunction fire, void *owner);

/* Each such deadline begins with this, and does nothing if a reversed race has put it off. */
static inline bool group_defers(const Group *group, Timer *deadline)
{
    return race_watch_defers(group->world->races, group->number, deadline);
}
