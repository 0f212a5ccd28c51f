/* Attempts at a record, for every loop: which of them fail, and what the entry's `retry` makes of a failure.
 *
 * A failed attempt takes its full time and reports no record. A record that is given up is reported as
 * finished at that moment. How a back-off is waited out is the loop's own matter. */
#pragma once

#include "model/app/app.h"

typedef struct Attempt {
    Micros length;
    TraceCause doom; /* why it is bound to fail, or CAUSE_NONE */
} Attempt;

/* Begins an attempt at one record, with `work` from attempts_work. If the consumer calls a dependency, this
 * must be the very instant at which the attempt begins. */
Attempt attempt_begin(App *app, Work *work, PartitionOffset record);

/* Why an attempt that ends now has failed, or CAUSE_NONE. */
static inline TraceCause attempt_outcome(const App *app, TraceCause doom)
{
    return doom == CAUSE_NONE && process_is_failing(app->process) ? CAUSE_FAIL_EVENT : doom;
}

typedef struct FailedAttempt {
    PartitionOffset first; /* the record, or the first of a batch that failed as a whole */
    int64_t records;
    int64_t number; /* from 1, as the loop counts */
    TraceCause cause;
    KafkaError error; /* of the commit, if that is what failed */
    Micros backoff;   /* failure_judge sets it */
} FailedAttempt;

typedef enum RetryStep { RETRY_AFTER_BACKOFF, RETRY_GIVE_UP, RETRY_STOP } RetryStep;

/* A retry waits at least this long, so that time advances. */
#define SHORTEST_BACKOFF MILLISECOND

/* Reports the failure, and says what follows it. */
RetryStep failure_judge(App *app, const RetrySpec *retry, FailedAttempt *failure);

/* These report the records as given up, and as finished now. */
void failure_give_up(App *app, const FailedAttempt *failure, BatchRange range);
void failure_give_up_batch(App *app, const FailedAttempt *failure, const Batch *batch);

/* For a loop that polls between attempts. It remembers one failing record of each partition, for as long as
 * the thread lives. It begins as all zeros. */
typedef struct FailureCounts {
    GHashTable *by_partition;
} FailureCounts;

/* Counts a failure, and returns its number. A failure at another offset starts the count again. */
int64_t failure_counts_add(FailureCounts *counts, PartitionOffset record);
void failure_counts_forget(FailureCounts *counts, int partition);
void failure_counts_clear(FailureCounts *counts);
