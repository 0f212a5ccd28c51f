/* The arrival map of one partition, which is all that there is of its log. It answers two questions: how
 * many records have arrived by a time, and when the record at an offset arrives.
 *
 * Records are never objects. The rate curve turns a time into a "mass", the expected number of records so
 * far, and the partition takes its share of that. Even arrivals put record n at mass n. Random ones are
 * the points of a Poisson process along the same axis (poisson.h). To go from an offset to a time, the map
 * inverts the curve for a guess, and then searches for the exact microsecond.
 *
 * A consumer that is played asks about one record after another, and about each several times. For that the
 * map keeps a window of consecutive arrival times, which it works out a block at a time.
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

enum { ARRIVALS_WINDOW = 32, ARRIVALS_AHEAD = 4 /* the least that is kept ready beyond an awaited record */ };

typedef struct Arrivals {
    int64_t window_first; /* the window has the offsets from here up to `window_end`, and may be empty */
    int64_t window_end;
    int64_t cursor; /* an offset in the window, near which the next count is likely to be */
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
    Micros window[ARRIVALS_WINDOW]; /* by offset, going round */
} Arrivals;

/* Nothing arrives after `horizon`. `traffic` outlives the map. */
void arrivals_init(Arrivals *arrivals, const Traffic *traffic, int partition, RandomKey topic_key,
                   Micros horizon);
void arrivals_clear(Arrivals *arrivals);

/* These two answer what the window does not hold. */
int64_t arrivals_work_out_count(Arrivals *arrivals, Micros time);
Micros arrivals_work_out_time(Arrivals *arrivals, int64_t offset);

static inline Micros arrivals_in_window(const Arrivals *arrivals, int64_t offset)
{
    return arrivals->window[(uint64_t)offset % ARRIVALS_WINDOW];
}

/* How many records have arrived at or before `time`: the log end offset. */
static inline int64_t arrivals_count(Arrivals *arrivals, Micros time)
{
    const int64_t from = arrivals->cursor;
    if (from + 3 >= arrivals->window_end || arrivals_in_window(arrivals, from) > time ||
        arrivals_in_window(arrivals, from + 3) <= time)
        return arrivals_work_out_count(arrivals, time);
    return from + 1 + (arrivals_in_window(arrivals, from + 1) <= time) +
           (arrivals_in_window(arrivals, from + 2) <= time);
}

/* The first time at which the count exceeds `offset`, or NEVER. */
static inline Micros arrivals_time(Arrivals *arrivals, int64_t offset)
{
    return offset >= arrivals->window_first && offset < arrivals->window_end
               ? arrivals_in_window(arrivals, offset)
               : arrivals_work_out_time(arrivals, offset);
}

/* The same as arrivals_time, for a reader that will next ask for the count at about that time. */
static inline Micros arrivals_await(Arrivals *arrivals, int64_t offset)
{
    if (offset < arrivals->window_first || offset + ARRIVALS_AHEAD >= arrivals->window_end)
        return arrivals_work_out_time(arrivals, offset);
    arrivals->cursor = offset;
    return arrivals_in_window(arrivals, offset);
}

/* Readies memory for a look-up that follows soon. */
void arrivals_prefetch(const Arrivals *arrivals);

/* The expected records a second at `time`. */
double arrivals_rate(Arrivals *arrivals, Micros time);

/* A time before which the expected rate differs from that at `time` by no more than the share `tolerance`.
 * It need not be the latest such time. */
Micros arrivals_hold_until(Arrivals *arrivals, Micros time, double tolerance);
