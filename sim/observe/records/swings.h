/* The swings of lag that a fast-forward leaves out. A skip with commits after each batch shows only the mean
 * lag, so the least and the most of each step of the series are drawn from how the lag swung in its sample.
 */
#pragma once

#include "observe/records/books.h"

/* Commits that come more often than this move the lag too little to be worth a look each. */
#define BRIEF_GAP (250 * MILLISECOND)

typedef struct Swings Swings;

Swings *swings_new(const Books *books);
void swings_free(Swings *swings);

void swings_note_records(Swings *swings, const TraceRecords *records);

/* The books must still have the committed offsets from before this commit. */
void swings_note_commit(Swings *swings, const TraceEvent *commit);

/* Finds the least and the most that so many looks would have found, in the total lag of the consumers that
 * have skipped such commits since the last call. Returns false if none has. */
bool swings_take_range(Swings *swings, double looks, CountRange *range);
