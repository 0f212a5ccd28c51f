/* Converts what a CSV's series holds (a rate in any unit, counts, a counter or bytes) to records a second. */
#pragma once

#include "scenario/rates/table.h"
#include "scenario/rates/unit.h"

/* How a series was understood. */
typedef struct SeriesReading {
    RateUnit unit; /* a rate and a count have their period, and the kind is never one that is refused */
    Micros step;   /* the usual time from one row to the next, for a count */
    int resets;    /* the times that a counter fell */
    Micros step_if_counts; /* not 0 if values without a unit could also be counts, each for so long */
} SeriesReading;

/* The table must be settled. Afterwards the first reading of each value is in records a second. Those of a
 * count or a counter hold from their row until the next. */
bool rate_series_convert(const RateTable *table, const RateSeries *series, const RateOptions *options,
                         SeriesReading *reading, GError **error);
