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

/* Where the longest stall of the consumer's present sample is kept; NULL unless it has been sampling ever
 * since that time. The pointer is good until the next call of any of these functions. */
double *swings_longest_stall_s(Swings *swings, int consumer, Micros since);

/* The longest stall among the commits that a sample stands for, from its own worst latency and theirs. */
double swings_estimate_stall_s(const Swings *swings, int number, Micros own_worst, Micros worst);

/* Finds the least and the most that so many looks would have found, in the total lag of the consumers that
 * have skipped such commits since the last call. Returns false if none has. */
bool swings_take_range(Swings *swings, double looks, CountRange *range);
