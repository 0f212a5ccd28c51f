/* Draws what each consumer is doing into its row of the timeline, and marks the generations. It does nothing
 * for a result without a timeline. */
#pragma once

#include "observe/parts/causes.h"

typedef struct ConsumerActivity {
    bool joining;
    bool busy;
    ConsumerState state;   /* as it would be without a network cut */
    Micros retrying_until; /* the end of its latest back-off */
    Micros cut_until;
} ConsumerActivity;

typedef struct States {
    Timeline *timeline; /* may be NULL */
    const Ownership *ownership;
    const Causes *causes;
    ConsumerActivity *consumers;
} States;

void states_init(States *states, RunResult *result, const Ownership *ownership, const Causes *causes);
void states_event(States *states, const TraceEvent *event);

/* Ends the observation of the consumers' states, and completes the timeline. */
void states_finish(States *states);
