/* The arrival map of one partition, which is all that there is of its log. It answers two questions: how
 * many records have arrived by a time, and when the record at an offset arrives.
 *
 * Records are never objects. The rate curve turns a time into a "mass", the expected number of records so
 * far, and the partition takes its share of that. Even arrivals put record n at mass n. Random ones are
 * the points of a Poisson process along the same axis (poisson.h). To go from an offset to a time, the map
 * inverts the curve for a guess, and then searches for the exact microsecond.
 *
 * What always holds:
 * - The count never falls as time goes on, and arrival times never fall as the offset rises.
 * - The two directions agree exactly: arrivals_count(t) > n if and only if arrivals_time(n) <= t.
 * - The map caches, but the order of look-ups changes no answer. So the model and the observers can ask at
 *   will. */
#pragma once

#include "records/poisson.h"
#include "records/traffic.h"

typedef struct ArrivalStage ArrivalStage;

typedef struct Arrivals {
    const Traffic *traffic;
    PoissonProcess *poisson; /* NULL for even arrivals */
    ArrivalStage *stages;    /* one for each size that the topic has */
    int stage_count;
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

/* A time before which the expected rate differs from that at `time` by no more than the share `tolerance`.
 * It need not be the latest such time. */
Micros arrivals_hold_until(Arrivals *arrivals, Micros time, double tolerance);
