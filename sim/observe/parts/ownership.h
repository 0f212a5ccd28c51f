/* Who holds each partition by the consumers' own view, from their assigned callback to their revoked or lost
 * one. A holder is active while its process runs and is not paused. A partition without an active holder is
 * idle. */
#pragma once

#include "observe/result.h"

typedef struct ConsumerHolding {
    int group; /* of its latest process */
    bool running;
    bool paused;
    bool has_replaced; /* a static member, and has had no assignment since */
    bool has_ousted;   /* this process has replaced one that was running, namely `ousted` */
    int ousted;
    PartitionList *held; /* sorted, and never NULL */
} ConsumerHolding;

typedef struct PartitionHolders {
    int active;
    int64_t active_sum; /* of their numbers, and so the holder when there is one */
    int last_holder;    /* that it was assigned to, or TRACE_NOBODY */
    Micros idle_since;  /* NEVER while it has an active holder, and before it is added */
} PartitionHolders;

typedef struct GroupHolding {
    int running;     /* consumers */
    Micros up_since; /* since when it has had a running consumer; NEVER if it has none */
    int unowned;     /* partitions without an active holder */
    int overlapping; /* partitions with several */
    Micros counted_until;
    double idle_s; /* partition-seconds from time 0 to `counted_until` */
} GroupHolding;

/* A group partition has lost its last active holder, or has got a first one. */
typedef struct HolderChange {
    int group_partition;
    bool has_holder;
} HolderChange;

typedef struct Ownership {
    RunResult *result;
    const Lineup *lineup;
    ConsumerHolding *consumers;
    PartitionHolders *group_partitions;
    GroupHolding *groups;
    int *topic_sizes;
    int unowned; /* over all groups */
    int overlapping;
    /* What the last event did. */
    int moved;       /* partitions that it assigned to another consumer than had them last */
    GArray *changes; /* of HolderChange */
} Ownership;

void ownership_init(Ownership *ownership, RunResult *result);
void ownership_event(Ownership *ownership, const TraceEvent *event);

/* Returns a new list of the partitions that the consumer gains or gives up by an event that is yet to be
 * taken. A callback may name others too: a lost one that follows an interrupted revocation names the revoked
 * again. */
PartitionList *ownership_changed_by(const Ownership *ownership, const TraceEvent *event);

/* Brings the idle time of all groups up to `now`. An event does that for its own group. */
void ownership_count_until(Ownership *ownership, Micros now);
void ownership_finish(Ownership *ownership);
