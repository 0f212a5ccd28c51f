/* Keeps a mark of each thing that was done to the groups, and leaves out what only follows from one, such as
 * the stops and starts of a deploy. */
#pragma once

#include "observe/parts/operations.h"

typedef struct Marking {
    RunResult *result;
    const Operations *operations;
    bool *is_awaited;    /* by consumer: its pod has been created, and it has not started yet */
    Mark open;           /* it takes in like events of its moment; its `count` is 0 if there is none */
    int open_process;    /* the last that it took in */
    bool has_open_pause; /* some pause has begun without a length, as in logs */
} Marking;

void marking_init(Marking *marking, RunResult *result, const Operations *operations);
void marking_event(Marking *marking, const TraceEvent *event);
void marking_finish(Marking *marking);
