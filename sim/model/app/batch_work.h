/* Times the records of a batch, for a loop whose polling thread works through them one after another.
 *
 * No event marks the end of each record. The records are timed a stretch at a time, with one timer for the
 * stretch's end, and a settle works out from those times how many are finished. A stretch holds records of
 * one partition and one attempt. A slow record is a stretch of its own.
 *
 * What must hold: each record is reported once, in order, and never before its end; and the timer is set
 * exactly while a stretch is being worked on. */
#pragma once

#include "model/app/app.h"

enum { STRETCH_RECORDS = 64 };

/* The next few records of a batch, with the times at which they will be finished. */
typedef struct RecordStretch {
    int partition;
    OffsetRange offsets;
    int64_t reported; /* up to this offset */
    bool is_sum;      /* they are too many to time one by one, and finish evenly from `began` to `end` */
    Micros began;
    Micros end;
    Micros ends[STRETCH_RECORDS]; /* unless it is a sum */
} RecordStretch;

/* Each function takes the App's loop state. */
typedef struct BatchListener {
    /* May be NULL. Otherwise the work stops after each record, until the loop calls batch_work_go_on. `next`
     * is the offset after that record. In a sum of polls it stops only after the last record. */
    void (*record_finished)(void *loop, PartitionOffset next);
    void (*batch_finished)(void *loop);
} BatchListener;

typedef struct BatchWork {
    App *app;
    BatchListener listener;
    const Batch *batch; /* NULL between batches */
    int range;          /* the batch's range that the stretch is in */
    bool reported_busy;
    Micros began;
    double overhead_per_record_us; /* of the polls and commits that a sum of polls leaves out */
    Timer timer;
    RecordStretch stretch;
} BatchWork;

void batch_work_init(BatchWork *work, App *app, BatchListener listener);
void batch_work_clear(BatchWork *work);

/* The batch is not empty, and the one before it is finished. Its first record begins after the batch's cost.
 */
void batch_work_begin(BatchWork *work, const Batch *batch);

/* Goes on after the listener's record_finished. */
void batch_work_go_on(BatchWork *work);

static inline bool batch_work_is_under_way(const BatchWork *work)
{
    return work->batch != NULL;
}

/* Each of these does what the Loop's member of the same name must do, and may be called between batches too.
 */
void batch_work_catch_up(BatchWork *work);
void batch_work_postpone(BatchWork *work, Micros length);
void batch_work_report_pending(const BatchWork *work);
void batch_work_settle(BatchWork *work);
void batch_work_retime(BatchWork *work);
