/* The arrival map of one partition: from a time to the end of its log, and from an offset to its time.
 * Records are never objects. The map caches, but the order of look-ups changes no answer. */
#pragma once

#include "records/poisson.h"
#include "records/traffic.h"

typedef struct ArrivalEpoch ArrivalEpoch;

typedef struct Arrivals {
    const Traffic *traffic;
    PoissonProcess *poisson; /* NULL for even arrivals */
    ArrivalEpoch *epochs;
    int epoch_count;
    int curve_hint;
    int64_t backlog;
    Micros horizon;
    Micros known_time; /* the last answer of each kind, as the same question often comes twice */
    int64_t known_count;
    int64_t known_offset;
    Micros known_arrival;
} Arrivals;

/* Nothing arrives after `horizon`. `traffic` outlives the map. */
void arrivals_init(Arrivals *arrivals, const Traffic *traffic, int partition, RandomKey topic_key,
                   Micros horizon);
void arrivals_clear(Arrivals *arrivals);

/* How many records have arrived at or before `time`: the log end offset. */
int64_t arrivals_count(Arrivals *arrivals, Micros time);

/* The first time at which the count exceeds `offset`, or NEVER. */
Micros arrivals_time(Arrivals *arrivals, int64_t offset);

/* Readies memory for a look-up that follows soon. */
void arrivals_prefetch(const Arrivals *arrivals);

/* The expected records a second at `time`. */
double arrivals_rate(Arrivals *arrivals, Micros time);

/* Until then, at least, that rate changes by no more than the share `tolerance`. */
Micros arrivals_hold_until(Arrivals *arrivals, Micros time, double tolerance);
