#include "model/app/workers/workers.h"

#include "model/app/workers/pool.h"

typedef struct WorkersLoop {
    App *app;
    Pool pool;
    bool is_full;     /* fetching is paused */
    bool is_draining; /* it is stopping, and waits for the pool */
} WorkersLoop;

static bool takes(const ConsumerSpec *spec)
{
    return spec->workers > 0;
}

static LoopShape shape(const ConsumerSpec *spec)
{
    return (LoopShape){.threads = spec->workers,
                       .polls_while_working = true,
                       .queue_records = spec->worker_queue,
                       .commits = commit_policy_of(spec)};
}

static bool owes_commit(const WorkersLoop *workers)
{
    return commit_policy_of(workers->app->spec).after_batch && workers->pool.has_finished_any;
}

static void go_on(void *loop);

static void commit_finished_work(void *loop)
{
    WorkersLoop *workers = loop;
    if (!owes_commit(workers)) {
        go_on(workers);
        return;
    }
    pool_hold_commits(&workers->pool);
    app_commit_after_batch(workers->app);
}

static void wind_down(WorkersLoop *workers)
{
    if (!pool_is_idle(&workers->pool))
        workers->is_draining = true;
    else if (owes_commit(workers))
        app_move_later(workers->app, 0, commit_finished_work);
    else
        app_close(workers->app);
}

static void pool_ran_dry(void *loop)
{
    WorkersLoop *workers = loop;
    if (!workers->is_draining)
        return;
    workers->is_draining = false;
    commit_finished_work(workers);
}

/* It calls pause() when the queue is full, and resume() when half of it is free. It may also
 * pause for as long as any worker is retrying a record. */
static void apply_back_pressure(WorkersLoop *workers)
{
    const int64_t limit = workers->app->spec->worker_queue;
    const int64_t queued = work_queue_records(workers->pool.queue);
    workers->is_full = workers->is_full ? queued > limit / 2 : queued >= limit;
    client_pause_fetching(workers->app->client, workers->is_full || (workers->app->spec->retry.pauses &&
                                                                     workers->pool.retrying > 0));
}

/* It comes back from empty polls too, since there may be work to commit or fetching to resume. */
static void go_on(void *loop)
{
    WorkersLoop *workers = loop;
    SIM_ASSERT(workers->app->world->engine, !workers->is_draining);
    if (workers->app->stopping) {
        wind_down(workers);
        return;
    }
    apply_back_pressure(workers);
    app_poll(workers->app, true);
}

static void polled(void *loop, const Batch *batch)
{
    WorkersLoop *workers = loop;
    const Micros cost = app_draw_batch_cost(workers->app, batch);
    pool_submit(&workers->pool, batch);
    app_move_later(workers->app, cost, commit_finished_work);
}

static void committed(void *loop, KafkaError error G_GNUC_UNUSED)
{
    go_on(loop);
}

static void failed(void *loop, KafkaError error)
{
    const WorkersLoop *workers = loop;
    app_fail(workers->app, error);
}

/* The next owner reads queued records again, unless auto-commit has already passed them. */
static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions)
{
    WorkersLoop *workers = loop;
    if (kind != TRACE_ASSIGNED) {
        pool_disown(&workers->pool, partitions);
        if (!auto_commit_follows_polls(workers->app->spec))
            work_queue_drop(workers->pool.queue, partitions);
    }
    return app_draw_callback_length(workers->app, kind);
}

static void catch_up(void *loop)
{
    WorkersLoop *workers = loop;
    if (auto_commit_follows_work(workers->app->spec))
        pool_hold_commits(&workers->pool);
}

static void postpone(void *loop, Micros length)
{
    WorkersLoop *workers = loop;
    pool_postpone(&workers->pool, length);
}

static void report_pending(void *loop)
{
    const WorkersLoop *workers = loop;
    pool_report_unfinished(&workers->pool, RECORDS_PENDING);
}

static void *create(App *app)
{
    SIM_ASSERT(app->world->engine, !commit_policy_of(app->spec).after_record);
    WorkersLoop *workers = g_new(WorkersLoop, 1);
    *workers = (WorkersLoop){.app = app};
    pool_init(&workers->pool, app, pool_ran_dry);
    return workers;
}

static void destroy(void *loop)
{
    WorkersLoop *workers = loop;
    pool_clear(&workers->pool);
    g_free(workers);
}

static Micros oldest_arrival(const void *loop)
{
    const WorkersLoop *workers = loop;
    return pool_oldest_arrival(&workers->pool);
}

static bool holds_any(const void *loop, RangeTest test, void *context)
{
    const WorkersLoop *workers = loop;
    return pool_holds_any(&workers->pool, test, context);
}

static void skip_held(void *loop)
{
    WorkersLoop *workers = loop;
    pool_report_unfinished(&workers->pool, RECORDS_SKIPPED);
    pool_finish_all(&workers->pool);
    client_clear_commit_ceilings(workers->app->client);
}

const Loop WORKERS_LOOP = {.takes = takes,
                           .shape = shape,
                           .create = create,
                           .destroy = destroy,
                           .go_on = go_on,
                           .polled = polled,
                           .committed = committed,
                           .failed = failed,
                           .rebalanced = rebalanced,
                           .catch_up = catch_up,
                           .postpone = postpone,
                           .report_pending = report_pending,
                           .fast_forward = &(const LoopFastForward){.oldest_arrival = oldest_arrival,
                                                                    .holds_any = holds_any,
                                                                    .skip_held = skip_held}};
