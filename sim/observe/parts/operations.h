/* Deploys and changes of size, the episodes that each sets off, and the time for which pods exist. */
#pragma once

#include "observe/result.h"

typedef struct PodLife {
    int running_threads;
    bool is_deleted;
    bool exists; /* from its creation or start until its last thread has ended */
} PodLife;

typedef struct EntrySize {
    int pods;
    bool is_dormant; /* it waits for an event to start it */
    bool was_shrunk; /* by the autoscaler's last change */
    int deploy;      /* its latest operation of each kind */
    int scaling;
} EntrySize;

typedef struct Operations {
    RunResult *result;
    const Lineup *lineup;
    EntrySize *entries;
    PodLife *pods; /* by process */
    /* By consumer, the operation that is moving its pod: from the pod's creation until the consumer's first
     * assignment, and from the pod's deletion on. */
    int *of_consumer;
    int pod_count; /* of those that exist */
    Micros counted_until;
} Operations;

void operations_init(Operations *operations, RunResult *result);
void operations_event(Operations *operations, const TraceEvent *event);

/* Brings the pod-hours up to `now`. */
void operations_count_until(Operations *operations, Micros now);

/* The operation that set the episode off, or NO_OPERATION. `previous` is the group's last episode, or NULL.
 */
int operations_find_cause(const Operations *operations, const Episode *episode, const Episode *previous);

/* Sums up each operation's episodes, which must be complete. */
void operations_finish(Operations *operations);
