/* The record of what a skip rests on, and the assertions that hold the run to it. */
#pragma once

#include "model/assumption.h"
#include "model/broker/cluster.h"

typedef struct FastForward FastForward;

/* How things stood when the skip began. */
typedef struct Assumptions {
    PartitionList *assignment; /* NULL outside a skip */
    Leadership *leaders;       /* a reference; NULL outside a skip */
    Identity identity;
    const Connection *coordinator;
    Micros link_cut_until;
    Micros link_slow_until;
    Micros paused_until;
    double slow_factor;
    Micros traffic_holds_until;
} Assumptions;

/* The client has just begun to skip. */
void assumptions_record(Assumptions *assumed, const FastForward *forward, Micros until);

/* Ends the run unless every assumption still holds. `ended` is excused if its interrupt may follow the
 * change. It costs a step for each partition. */
void assumptions_assert(Assumptions *assumed, const FastForward *forward, Assumption ended);

/* It may be called again, and on a record that is all zeros. */
void assumptions_clear(Assumptions *assumed);
