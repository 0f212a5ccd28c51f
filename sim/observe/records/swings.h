/* The swings of lag that a fast-forward leaves out. A skip with commits after each batch shows only the mean
 * lag, so the least and the most of each step of the series are drawn from how the lag swung in its regime's
 * sample. */
#pragma once

#include "observe/internal.h"

/* Commits that come more often than this move the lag too little to be worth a sample each. */
#define BRIEF_GAP (250 * MILLISECOND)

typedef struct Swings Swings;

Swings *swings_new(const Scenario *scenario);
void swings_free(Swings *swings);

void swings_note_records(Swings *swings, const TraceRecords *records);

/* Before the group partitions' committed offsets are changed. */
void swings_note_commit(const Observer *observer, const TraceEvent *commit);

/* The least and the most that so many looks would have found, in the total lag of the consumers that have
 * skipped such commits since the last call. False if none has. */
bool swings_take_range(const Observer *observer, double looks, CountRange *range);

/* lag.c: adds that range to the step from `last` to `point`, and to lag_max. */
void lag_end_step(Observer *observer, const SeriesPoint *last, const SeriesPoint *point);
