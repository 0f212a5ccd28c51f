/* Works out the series that a timeline shows, at any times, without touching the run.
 *
 * To settle the model at those times would end skips early, and so give another run for each window and step.
 * This only reads what the model reports anyway. Played records and commits have their own times. A skipped
 * record is taken to be finished its sample's mean latency after it arrived, and skipped commits to have come
 * at their spacing. Wherever the run was settled, both give just what the settling did. */
#pragma once

#include "observe/records/books.h"

typedef struct ShownSeries ShownSeries;

/* `times`, of Micros, rise and are those of its rows. If they are those of the run's own series, the rows
 * are that series' points. */
ShownSeries *shown_series_new(const Books *books, const GArray *times, bool is_runs_own);

/* Takes an event after the observer has had it, and before the books do. */
void shown_series_event(ShownSeries *shown, const TraceEvent *event);

/* Takes records before the books do. `number` is that of their group partition. */
void shown_series_records(ShownSeries *shown, const TraceRecords *records, int number);

/* The accounts have looked at the run, where the lag was `peak` just before the commits of that moment. */
void shown_series_note_sample(ShownSeries *shown, const SeriesPoint *sample, int64_t peak);

/* Enters the series into the result's timeline, and frees `shown`. The books must not have been closed. */
void shown_series_finish(ShownSeries *shown);
