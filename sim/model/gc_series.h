/* One kind of GC pause in one life of a process. Nothing that happens moves these pauses, so a copy can be
 * drawn ahead to foresee them. */
#pragma once

#include "scenario/consumer_spec.h"

typedef struct GcSeries {
    const GcSpec *spec;
    RandomStream intervals;
    RandomStream lengths;
    Micros next; /* when its next pause begins */
} GcSeries;

static inline void gc_series_run_from(GcSeries *series, Micros from)
{
    const Micros interval = distribution_next(&series->spec->every, &series->intervals);
    series->next = from + MAX(interval, 1);
}

/* Returns the length of the next pause, and moves on to the one after it. */
static inline Micros gc_series_take(GcSeries *series)
{
    const Micros length = distribution_next(&series->spec->pause, &series->lengths);
    gc_series_run_from(series, series->next + length);
    return length;
}
