/* The loop's whole state is the batch that it is working on. */
#include "model/app/plain/plain.h"

#include "model/app/batch_work.h"

static bool takes(const ConsumerSpec *spec G_GNUC_UNUSED)
{
    return true;
}

static LoopShape shape(const ConsumerSpec *spec G_GNUC_UNUSED)
{
    return (LoopShape){.threads = 1};
}

static void go_on(void *loop)
{
    const BatchWork *work = loop;
    SIM_ASSERT(work->app->world->engine, !batch_work_is_under_way(work));
    if (work->app->stopping)
        app_close(work->app);
    else
        app_poll(work->app, false);
}

static void polled(void *loop, const Batch *batch)
{
    BatchWork *work = loop;
    if (batch->records > 0)
        batch_work_begin(work, batch);
    else
        app_move_later(work->app, 0, go_on);
}

static void commit_record(void *loop, PartitionOffset next)
{
    const BatchWork *work = loop;
    client_commit_offset(work->app->client, next);
}

static void commit_batch(void *loop)
{
    const BatchWork *work = loop;
    app_commit_after_batch(work->app);
}

static void committed(void *loop)
{
    if (batch_work_is_under_way(loop))
        batch_work_go_on(loop);
    else
        go_on(loop);
}

static void failed(void *loop, KafkaError error)
{
    const BatchWork *work = loop;
    app_fail(work->app, error);
}

static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions G_GNUC_UNUSED)
{
    const BatchWork *work = loop;
    return app_draw_callback_length(work->app, kind);
}

static void *create(App *app)
{
    const CommitPolicy commits = commit_policy_of(app->spec);
    BatchWork *work = g_new(BatchWork, 1);
    batch_work_init(work, app,
                    (BatchListener){.record_finished = commits.after_record ? commit_record : NULL,
                                    .batch_finished = commits.after_batch ? commit_batch : go_on});
    return work;
}

static void destroy(void *loop)
{
    batch_work_clear(loop);
    g_free(loop);
}

static void catch_up(void *loop)
{
    batch_work_catch_up(loop);
}

static void postpone(void *loop, Micros length)
{
    batch_work_postpone(loop, length);
}

static void report_pending(void *loop)
{
    batch_work_report_pending(loop);
}

static void settle(void *loop)
{
    batch_work_settle(loop);
}

static void retime(void *loop)
{
    batch_work_retime(loop);
}

const Loop PLAIN_LOOP = {.takes = takes,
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
                         .settle = settle,
                         .retime = retime,
                         .fast_forward = &LOOP_HOLDS_NOTHING};
