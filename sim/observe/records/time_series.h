/* Builds the time series. Each point also has the least and the most of the step that it ends, since a step
 * of a long run can hold many rises and falls. */
#pragma once

#include "observe/records/lag.h"

typedef struct TimeSeries {
    Books *books;
    Lag *lag;
    /* The observer's counts as the last event left them, and the time since which they have held. */
    int unowned;
    int overlapping;
    int pods;
    Micros changed_at;
} TimeSeries;

void time_series_init(TimeSeries *series, Books *books, Lag *lag);

/* Takes the observer's counts after an event at `now`. */
void time_series_note_counts(TimeSeries *series, Micros now);

/* Completes a point that has its counts of records, and adds it to the result. */
void time_series_add_point(TimeSeries *series, SeriesPoint point);

/* Enters into the accounts whether the backlog rises or falls at the end. */
void time_series_finish(const TimeSeries *series);
