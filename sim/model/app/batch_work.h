/* Times the records of a batch, for a loop whose polling thread works through them one after another.
 *
 * No event marks the end of each record. The records are timed a stretch at a time, with one timer for the
 * stretch's end, and a settle works out from those times how many are finished.
 *
 * The loop's state begins with its BatchWork, so that functions here can serve as the loop's moves.
 *
 * What must hold: each record is reported once, in order, and never before its end; and the timer is set
 * exactly while a stretch is being worked on. */
#pragma once

#include "model/app/failures.h"
#include "model/app/stretch.h"

/* Each function takes the App's loop state. */
typedef struct BatchListener {
    /* The application takes the batch in one call. Its records are then finished together as that returns,
     * and the call fails as a whole, at its end. */
    bool is_one_call;
    /* May be NULL. Otherwise the work stops after each record, until the loop calls batch_work_go_on. `next`
     * is the offset after that record. In a sum of polls it stops only after the last record. */
    void (*record_finished)(void *loop, PartitionOffset next);
    void (*batch_finished)(void *loop);
    /* The work has stopped, and the batch is still under way. The failure's number counts the attempts that
     * batch_work_try_again_after has made in a row. */
    void (*attempt_failed)(void *loop, FailedAttempt failure);
} BatchListener;

typedef struct BatchWork {
    App *app;
    BatchListener listener;
    const Batch *batch;  /* NULL between batches */
    int range;           /* the batch's range that the stretch is in */
    const Batch *latest; /* the one that is under way or, until the next poll, the one that was */
    int64_t failures;    /* in a row, of the record or the call in hand */
    TraceCause doom;     /* of the call, if the batch is one */
    Micros began;
    double overhead_per_record_us; /* of the polls and commits that a sum of polls leaves out */
    Timer timer;
    RecordStretch stretch;

    /* A sum of polls that has to end early is replaced by the poll that it has come to. */
    Batch cut;
    BatchRange cut_range;
    int64_t sum_first; /* the offset at which that sum began */
} BatchWork;

void batch_work_init(BatchWork *work, App *app, BatchListener listener);
void batch_work_clear(BatchWork *work);

/* The batch is not empty, and the one before it is finished. Its first record begins after the batch's cost.
 */
void batch_work_begin(BatchWork *work, const Batch *batch);

/* Goes on after the listener's record_finished. */
void batch_work_go_on(BatchWork *work);

/* From now on the work stops after each record, and calls `record_finished`. */
void batch_work_stop_after_each_record(BatchWork *work,
                                       void (*record_finished)(void *loop, PartitionOffset next));

/* After attempt_failed, sleeps, and then makes another attempt at the record or the call. */
void batch_work_try_again_after(BatchWork *work, Micros backoff);

/* After a record has failed, these two leave it behind, and batch_work_go_on may follow. The first reports it
 * as given up, and the second reports nothing. */
void batch_work_give_up(BatchWork *work, const FailedAttempt *failure);
void batch_work_pass_over(BatchWork *work);

/* While the work is stopped, these two end the batch without batch_finished. The second also seeks, so that
 * polls return the rest again, from that offset of the partition in hand. */
void batch_work_abandon(BatchWork *work);
void batch_work_rewind(BatchWork *work, int64_t offset);

/* The record at which the work has stopped. */
static inline PartitionOffset batch_work_record_in_hand(const BatchWork *work)
{
    return (PartitionOffset){work->stretch.partition, work->stretch.offsets.end - 1};
}

/* How many records the last record_finished stands for. */
int64_t batch_work_records_in_step(const BatchWork *work);

/* The records of one of the latest batch's ranges that are behind it. It is not for a batch that is one call.
 */
OffsetRange batch_work_finished_of(const BatchWork *work, int range);

static inline bool batch_work_is_under_way(const BatchWork *work)
{
    return work->batch != NULL;
}

/* These serve as the Loop's members of the same names. */
void batch_work_catch_up(void *loop);
void batch_work_postpone(void *loop, Micros length);
void batch_work_report_pending(void *loop);
void batch_work_settle(void *loop);
void batch_work_retime(void *loop);
