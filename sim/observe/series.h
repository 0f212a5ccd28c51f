/* The points of a run's time series. */
#pragma once

#include "engine/micros.h"

#include <glib.h>

/* The least and the most that a count was over some time. */
typedef struct CountRange {
    int64_t least;
    int64_t most;
} CountRange;

static inline void count_range_include(CountRange *range, int64_t value)
{
    *range = (CountRange){MIN(range->least, value), MAX(range->most, value)};
}

/* What the counts were at any time in one step of the series, both of its ends included. */
typedef struct SeriesStep {
    CountRange lag;
    CountRange unprocessed;
    CountRange unowned;
    CountRange overlapping;
    CountRange pods;
} SeriesStep;

/* Of the records that were first finished in one step. Each is NaN if there were none. */
typedef struct StepLatency {
    double p50_s;
    double p99_s;
    double max_s;
} StepLatency;

typedef struct SeriesPoint {
    Micros at;
    SeriesStep step; /* the one that ends at this point */
    int64_t produced;
    int64_t processed;
    int64_t unprocessed;
    int64_t lag;
    int unowned;     /* group partitions without a running holder */
    int overlapping; /* group partitions with several */
    int pods;
    StepLatency latency; /* only in a timeline's series */
} SeriesPoint;
