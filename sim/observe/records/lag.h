/* Committed offsets, and lag as Kafka's tools show it: the end of the log less the committed offset.
 *
 * Lag peaks just before a commit and is lowest just after it, so that is when it is sampled. A sample looks
 * at every group partition, so samples are paid for out of the work that the model does: they are dense
 * wherever polls are played, which is wherever there is trouble, and add only a share to the cost of a run. A
 * fast-forward has no commits to sample at, and its sawtooth is worked out from their phases. */
#pragma once

#include "observe/records/swings.h"

typedef struct PartitionCommits {
    Micros advanced_at;  /* when its committed offset last rose */
    Micros previous_gap; /* between the last two rises */
    Micros skipped_gap;  /* between the commits of a fast-forward, if the last one was such; or 0 */
    Micros first_reset_at;
} PartitionCommits;

typedef struct Lag {
    Books *books;
    Swings *swings;
    PartitionCommits *group_partitions;
    bool wants_sample;      /* at the moment of the last commit */
    int64_t just_committed; /* records, since it began to want one */
    int64_t credit;         /* in played events, with which a sample is paid for */
    Micros sampled_at;
    Micros next_free_sample;
    Micros free_sample_spacing;
} Lag;

void lag_init(Lag *lag, Books *books);

/* Takes a commit or a reset of offsets. */
void lag_event(Lag *lag, const TraceEvent *event);
void lag_note_records(Lag *lag, const TraceRecords *records);

/* Gives the point its `produced` and its `lag`, at its time. */
void lag_sample(Lag *lag, SeriesPoint *point);

/* Adds the swings that fast-forward left out between two points of the series to that step, and to lag_max.
 */
void lag_end_step(Lag *lag, const SeriesPoint *last, const SeriesPoint *point);
void lag_finish(Lag *lag);
