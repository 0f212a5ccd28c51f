/* From what a CSV's series holds (a rate in any unit, counts, a counter, bytes) to records a second. */
#pragma once

#include "scenario/rates/rows.h"

/* How a series was understood. */
typedef struct SeriesReading {
    RateUnit unit; /* a rate and a count have their period, and the kind is never one that is refused */
    Micros step;   /* the usual time from one row to the next, for a count */
    int resets;    /* the times that a counter fell */
    Micros step_if_counts; /* not 0 if values without a unit could also be counts, each for so long */
} SeriesReading;

/* The table is settled. Afterwards the first reading of each value is in records a second. Those of a count
 * or a counter hold from their row until the next. */
bool rate_series_convert(const RateTable *table, const RateSeries *series, const RateOptions *options,
                         SeriesReading *reading, GError **error);

static inline double *sample_value(RateSample *sample)
{
    return &sample->value.number.as[0];
}

static inline Micros sample_time(const RateSample *sample)
{
    return (Micros)sample->time.as[0];
}

/* Whether the values rise so steadily, or so high, that they are more likely a counter than in `unit`. */
bool rate_counter_is_likely(const RateSeries *series, const RateUnit *unit);

/* Whether the values can be a counter's. One that is not stated to be one must also count whole things. */
bool rate_counter_is_possible(const RateSeries *series, bool is_stated);

/* Replaces the values by their growth in a second, and returns how often they fell. */
int rate_counter_differentiate(const RateSeries *series);
