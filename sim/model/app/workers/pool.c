#include "model/app/workers/pool.h"

struct Worker {
    Pool *pool;
    int partition;
    int64_t offset;
    bool disowned; /* its partition was revoked, so it holds no commit back */
    bool sleeps;
    TraceCause doom;
    int64_t failures;
    Micros attempt_length;
    Timer done; /* set exactly while it is busy */
    Worker *next_idle;
};

static Engine *engine_of(const Pool *pool)
{
    return pool->app->world->engine;
}

static bool is_busy(const Worker *worker)
{
    return timer_is_set(&worker->done);
}

static void begin_attempt(Worker *worker)
{
    App *app = worker->pool->app;
    OffsetRange record = {worker->offset, worker->offset + 1};
    const Reading reading = app_reading(app, worker->partition);
    const Attempt attempt = attempt_begin(app, attempts_work(app_attempts(app), reading, &record),
                                          (PartitionOffset){worker->partition, worker->offset});
    attempts_note_started(app_attempts(app), reading, record);
    worker->sleeps = false;
    worker->doom = attempt.doom;
    worker->attempt_length = attempt.length;
    timer_set(app->world->engine, &worker->done, world_now(app->world) + attempt.length);
}

static void start_idle_worker(Pool *pool, int partition, int64_t offset)
{
    Worker *worker = pool->first_idle;
    SIM_ASSERT_COSTLY(engine_of(pool), !is_busy(worker));
    pool->first_idle = worker->next_idle;
    pool->busy++;
    worker->partition = partition;
    worker->offset = offset;
    worker->disowned = false;
    begin_attempt(worker);
}

static void start_idle_workers(Pool *pool)
{
    while (pool->first_idle != NULL && work_queue_records(pool->queue) > 0) {
        const BatchRange next = work_queue_pop(pool->queue);
        start_idle_worker(pool, next.partition, next.offsets.first);
    }
    SIM_ASSERT_COSTLY(engine_of(pool), (pool->first_idle == NULL) == (pool->busy == pool->size));
}

/* Nothing waits while a worker is idle, so most records of a pool that keeps up never enter the queue. */
static void submit_range(Pool *pool, BatchRange range)
{
    OffsetRange *rest = &range.offsets;
    for (; pool->first_idle != NULL && !pool->has_failed && rest->first < rest->end; rest->first++)
        start_idle_worker(pool, range.partition, rest->first);
    if (rest->first < rest->end)
        work_queue_push(pool->queue, range);
}

static void report_record(const Worker *worker, RecordsKind kind)
{
    const Micros now = engine_of(worker->pool)->now;
    app_report(worker->pool->app, &(TraceRecords){.kind = kind,
                                                  .partition = worker->partition,
                                                  .range = {worker->offset, worker->offset + 1},
                                                  .ends = &now,
                                                  .first_end = now,
                                                  .last_end = now});
}

static void release_worker(Worker *worker)
{
    Pool *pool = worker->pool;
    worker->next_idle = pool->first_idle;
    pool->first_idle = worker;
    pool->busy--;
    pool->retrying -= worker->failures > 0;
    worker->failures = 0;
    pool->has_finished_any = true;
}

/* The process stops once the other workers have finished the records in their hands. */
static void fail_for_good(const Worker *worker)
{
    Pool *pool = worker->pool;
    App *app = pool->app;
    work_queue_hold_commits(pool->queue, app->client);
    work_queue_drop(pool->queue, NULL);
    if (!worker->disowned)
        client_hold_commits_below(app->client, worker->partition, worker->offset);
    if (pool->has_failed)
        return;
    pool->has_failed = true;
    app_trace(app, &(TraceEvent){.kind = TRACE_FATAL, .error = ERROR_RECORD_FAILED});
    process_thread_failed(app->process);
}

/* Returns whether the worker keeps the record, to try it again. */
static bool see_to_failure(Worker *worker, TraceCause cause)
{
    App *app = worker->pool->app;
    FailedAttempt failure = {.first = {worker->partition, worker->offset},
                             .records = 1,
                             .number = ++worker->failures,
                             .cause = cause};
    worker->pool->retrying += worker->failures == 1;
    const RetryStep step = failure_judge(app, &app->spec->retry, &failure);
    if (step == RETRY_GIVE_UP) {
        failure_give_up(app, &failure, (BatchRange){worker->partition, {worker->offset, worker->offset + 1}});
    } else if (step == RETRY_STOP) {
        fail_for_good(worker);
    } else {
        worker->sleeps = true;
        timer_set(app->world->engine, &worker->done,
                  world_now(app->world) + MAX(failure.backoff, SHORTEST_BACKOFF));
    }
    return worker->sleeps;
}

static void finish_record(void *owner)
{
    Worker *worker = owner;
    Pool *pool = worker->pool;
    if (worker->sleeps) {
        begin_attempt(worker);
        return;
    }
    pool->app->unreported_work_us += (double)worker->attempt_length / pool->size;
    const TraceCause cause = attempt_outcome(pool->app, worker->doom);
    if (cause == CAUSE_NONE)
        report_record(worker, RECORDS_EACH);
    else if (see_to_failure(worker, cause))
        return;
    release_worker(worker);
    start_idle_workers(pool);
    if (pool_is_idle(pool))
        pool->ran_dry(pool->app->loop_state);
}

void pool_init(Pool *pool, App *app, TimerFunction ran_dry)
{
    *pool = (Pool){.app = app,
                   .size = app->spec->workers,
                   .workers = g_new(Worker, (size_t)app->spec->workers),
                   .queue = work_queue_new(app->world->scenario),
                   .ran_dry = ran_dry};
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        *worker = (Worker){.pool = pool, .next_idle = pool->first_idle};
        timer_init(&worker->done, finish_record, worker, &app->process->link.pause);
        pool->first_idle = worker;
    }
}

void pool_clear(Pool *pool)
{
    for (int i = 0; i < pool->size; i++)
        timer_cancel(engine_of(pool), &pool->workers[i].done);
    work_queue_free(pool->queue);
    g_free(pool->workers);
}

void pool_submit(Pool *pool, const Batch *batch)
{
    for (int i = 0; i < batch->range_count; i++)
        submit_range(pool, batch->ranges[i]);
    if (pool->has_failed) {
        work_queue_hold_commits(pool->queue, pool->app->client);
        work_queue_drop(pool->queue, NULL);
    }
}

void pool_disown(Pool *pool, const PartitionList *partitions)
{
    for (int i = 0; i < pool->size; i++)
        pool->workers[i].disowned |= partition_list_has(partitions, pool->workers[i].partition);
}

void pool_hold_commits(Pool *pool)
{
    Client *client = pool->app->client;
    pool->has_finished_any = false;
    if (!pool->has_failed)
        client_clear_commit_ceilings(client);
    for (int i = 0; i < pool->size && pool->busy > 0; i++)
        if (is_busy(&pool->workers[i]) && !pool->workers[i].disowned)
            client_hold_commits_below(client, pool->workers[i].partition, pool->workers[i].offset);
    work_queue_hold_commits(pool->queue, client);
}

void pool_postpone(Pool *pool, Micros length)
{
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (is_busy(worker) && !worker->sleeps)
            timer_set(engine_of(pool), &worker->done, worker->done.due + length);
}

Micros pool_oldest_arrival(const Pool *pool)
{
    Micros oldest = NEVER;
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        const Micros arrival = is_busy(worker)
                                   ? arrivals_time(&pool->app->world->logs[worker->partition], worker->offset)
                                   : NEVER;
        oldest = MIN(oldest, arrival);
    }
    return oldest;
}

bool pool_holds_any(const Pool *pool, RangeTest test, void *context)
{
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (is_busy(worker) &&
            test(context, (BatchRange){worker->partition, {worker->offset, worker->offset + 1}}))
            return true;
    for (const GList *place = work_queue_ranges(pool->queue); place != NULL; place = place->next)
        if (test(context, *(const BatchRange *)place->data))
            return true;
    return false;
}

void pool_report_unfinished(const Pool *pool, RecordsKind kind)
{
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (is_busy(worker))
            report_record(worker, kind);
    for (const GList *place = work_queue_ranges(pool->queue); place != NULL; place = place->next) {
        const BatchRange *range = place->data;
        app_report(pool->app, &(TraceRecords){.kind = kind,
                                              .partition = range->partition,
                                              .range = range->offsets,
                                              .last_end = engine_of(pool)->now});
    }
}

void pool_finish_all(Pool *pool)
{
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        if (is_busy(worker)) {
            timer_cancel(engine_of(pool), &worker->done);
            release_worker(worker);
        }
    }
    work_queue_drop(pool->queue, NULL);
    SIM_ASSERT(engine_of(pool), pool_is_idle(pool));
}
