/* A group at its coordinator: where it lives, and its committed offsets. */
#pragma once

#include "model/broker/cluster.h"
#include "model/broker/kip848/kip848.h"

/* A fast-forwarding member that commits after every batch sends none of those commits while its group is
 * stable. It is the one exception to parties talking only by messages. */
typedef struct DeferredCommitter {
    GList place;
    void (*settle)(void *context);    /* applies its last commit */
    void (*interrupt)(void *context); /* does that, and ends the deferral */
    void *context;
} DeferredCommitter;

struct Group {
    Cluster *cluster;
    World *world;
    int number;
    int64_t offsets_partition;
    int host; /* the broker that has it or is loading it, or NO_BROKER */
    Timer load;
    MemberId last_member_id;
    RandomKey key; /* of member ids, and of what their hash order decides */
    ClassicGroup classic;
    Kip848Group kip848;
    GQueue deferred;
    GQueue timed_commits;
};

void group_init(Group *group, Cluster *cluster, int number);
void group_clear(Group *group);
void group_serve(Group *group, Exchange *exchange);

/* The leader of its partition of __consumer_offsets, which may have crashed; or NO_BROKER. */
int group_coordinator(const Group *group);

/* Unloads and loads the group as that leader changes. */
void group_follow_leader(Group *group);

/* How a write to the offsets log would go if it began now. */
typedef struct WritePlan {
    Micros delay;
    bool times_out;
} WritePlan;

WritePlan group_plan_write(const Group *group);

static inline MemberId group_new_member_id(Group *group)
{
    return ++group->last_member_id;
}

bool group_allows_session(const Group *group, Micros session_timeout);

void group_trace(const Group *group, TraceEvent *event);
void group_trace_rebalance(const Group *group, Trigger trigger);
void group_trace_share(const Group *group, int consumer, int generation, const PartitionList *partitions);

/* Call these first: they also end the deferral of commits that the change would refuse. */
void group_note_removal(Group *group, int consumer, TraceCause cause, Micros timeout);
void group_note_replacement(Group *group, int consumer);

/* offsets.c */
void offsets_init(Group *group);
void offsets_commit(Group *group, Exchange *exchange);
void offsets_fetch(Group *group, Exchange *exchange);
void offsets_resolve(Group *group);
void offsets_settle(Group *group); /* does that, and applies deferred commits */

/* False unless every commit of this member would be accepted until the group interrupts it. */
bool offsets_defer(Group *group, Identity identity, DeferredCommitter *committer);
void offsets_apply_deferred(Group *group, const Exchange *commit);
void offsets_end_deferral(Group *group, DeferredCommitter *committer);
void offsets_interrupt_deferred(Group *group);
