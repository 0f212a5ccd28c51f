/* Worker threads that take records from one queue, each of which is timed by a timer of its own. No record
 * waits in the queue while a worker is idle. A worker whose record fails sleeps, and tries that record again.
 */
#pragma once

#include "model/app/failures.h"
#include "model/app/workers/work_queue.h"

typedef struct Worker Worker;

typedef struct Pool {
    App *app;
    int size;
    int busy;
    int retrying; /* those of the busy ones whose record has failed */
    Worker *workers;
    Worker *first_idle;
    WorkQueue *queue;
    bool has_finished_any; /* since the last pool_hold_commits */
    bool has_failed; /* a record's last failure was fatal, so it takes no more, and commits stay below them */
    TimerFunction ran_dry;
} Pool;

/* `ran_dry` is called with the App's loop state whenever a worker finishes the pool's last record. */
void pool_init(Pool *pool, App *app, TimerFunction ran_dry);
void pool_clear(Pool *pool);

static inline bool pool_is_idle(const Pool *pool)
{
    return pool->busy == 0;
}

/* Queues the batch's records, if it has any, and sets idle workers to them. */
void pool_submit(Pool *pool, const Batch *batch);

/* Records of these partitions that are being worked on will be finished, but hold no commit back. */
void pool_disown(Pool *pool, const PartitionList *partitions);

/* Keeps the client's commits below the records that are unfinished now. */
void pool_hold_commits(Pool *pool);

/* Each record that is being worked on ends `length` later. */
void pool_postpone(Pool *pool, Micros length);

/* When the oldest record that is being worked on arrived, or NEVER. */
Micros pool_oldest_arrival(const Pool *pool);

/* Whether `test` holds for any range of the records that are queued or being worked on. */
bool pool_holds_any(const Pool *pool, RangeTest test, void *context);

/* Reports the records that are queued or being worked on, and leaves them there. */
void pool_report_unfinished(const Pool *pool, RecordsKind kind);

/* Empties the pool as if its records were finished. It neither reports them nor calls `ran_dry`. */
void pool_finish_all(Pool *pool);
