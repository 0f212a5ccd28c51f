/* Remembers the latest faults, so that a spell of trouble can be put down to the one that it followed. */
#pragma once

#include "observe/parts/causes.h"

enum { MOST_MISHAPS = 256 };

typedef struct Mishaps {
    const Lineup *lineup;
    const Causes *causes;
    Mishap latest[MOST_MISHAPS]; /* a ring, in which mishap number n is at n % MOST_MISHAPS */
    int64_t count;
    int brokers_down;
    int64_t last_broker_lost; /* the number of the mishap that left no broker up */
} Mishaps;

void mishaps_init(Mishaps *mishaps, const Lineup *lineup, const Causes *causes);
void mishaps_event(Mishaps *mishaps, const TraceEvent *event);

/* The fault of that group or of the cluster that covers most of the minute after `from`. One that had struck
 * by then goes before any that came later. Its incident is not known if there is none. */
Mishap mishaps_find_cause(const Mishaps *mishaps, int group, Micros from);
