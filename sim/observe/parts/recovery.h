/* How long, at the end of a run, a group has been out of order: rebalancing, or with partitions that have no
 * owner or several. It must see each event before the parts that it reads do. */
#pragma once

#include "observe/parts/mishaps.h"

typedef struct PartitionRecovery {
    int holders;  /* running, whether paused or not */
    Micros since; /* when it last had exactly one; 0 if it never had */
} PartitionRecovery;

typedef struct GroupRecovery {
    bool rebalancing;
    Micros first; /* the start of the latest series of rebalances with no calm between them */
    Micros last;  /* the latest event of that series */
} GroupRecovery;

typedef struct Recovery {
    RunResult *result;
    const Ownership *ownership;
    const Operations *operations;
    const Causes *causes;
    PartitionRecovery *group_partitions;
    GroupRecovery *groups;
} Recovery;

void recovery_init(Recovery *recovery, RunResult *result, const Ownership *ownership,
                   const Operations *operations, const Causes *causes);
void recovery_event(Recovery *recovery, const TraceEvent *event);

/* The result must have its accounts by then, if it is to have any. */
void recovery_finish(Recovery *recovery, const Mishaps *mishaps);
