#include "model/app/plain/plain.h"

#include "model/app/batch_work.h"
#include "model/app/held_batch.h"

typedef struct PlainLoop {
    BatchWork work; /* first, as batch_work.h asks */
    App *app;
    FailureCounts failure_counts;
    const Batch *uncommitted; /* a batch that is to be committed before it is processed, or NULL */
    Timer resume;             /* set exactly while its partitions are paused for a back-off */
} PlainLoop;

static bool takes(const ConsumerSpec *spec G_GNUC_UNUSED)
{
    return true;
}

static LoopShape shape(const ConsumerSpec *spec)
{
    return (LoopShape){.threads = 1, .commits = commit_policy_of(spec)};
}

static void go_on(void *loop)
{
    const PlainLoop *plain = loop;
    App *app = plain->app;
    SIM_ASSERT(app->world->engine, !batch_work_is_under_way(&plain->work));
    if (app->spec->retry.pauses)
        client_pause_fetching(app->client, timer_is_set(&plain->resume));
    if (app->stopping)
        app_close(app);
    else
        app_poll(app, false);
}

static void polled(void *loop, const Batch *batch)
{
    PlainLoop *plain = loop;
    if (batch->records == 0) {
        app_move_later(plain->app, 0, go_on);
    } else if (plain->app->spec->auto_commit_time == AUTO_COMMIT_BEFORE_WORK) {
        plain->uncommitted = batch;
        client_commit_sync(plain->app->client, ALL_POSITIONS);
    } else {
        batch_work_begin(&plain->work, batch);
    }
}

static void commit_record(void *loop, PartitionOffset next)
{
    const PlainLoop *plain = loop;
    client_commit_sync(plain->app->client, (OffsetList){1, &next});
}

static void commit_batch(void *loop)
{
    const PlainLoop *plain = loop;
    app_commit_after_batch(plain->app);
}

/* A read that commits its records returns only now, and with any error in their place. */
static void committed(void *loop, KafkaError error)
{
    PlainLoop *plain = loop;
    const Batch *read = g_steal_pointer(&plain->uncommitted);
    if (read != NULL)
        plain->app->left_poll_at = world_now(plain->app->world);
    if (read != NULL && error == ERROR_NONE)
        batch_work_begin(&plain->work, read);
    else if (read != NULL)
        app_move_later(plain->app, 0, go_on);
    else if (batch_work_is_under_way(&plain->work))
        batch_work_go_on(&plain->work);
    else
        go_on(plain);
}

static void end_pause(void *loop)
{
    const PlainLoop *plain = loop;
    client_return_when_empty(plain->app->client);
}

static void skip_record(PlainLoop *plain, const FailedAttempt *failure)
{
    const PartitionOffset record = failure->first;
    failure_counts_forget(&plain->failure_counts, record.partition);
    batch_work_give_up(&plain->work, failure);
    if (commit_policy_of(plain->app->spec).after_record)
        commit_record(plain, (PartitionOffset){record.partition, record.offset + 1});
    else
        batch_work_go_on(&plain->work);
}

/* The exception leaves the loop. Auto-commit then passes the rest of the batch at close, unless the
 * application stores only what it has finished. */
static void throw_failure(PlainLoop *plain, const FailedAttempt *failure)
{
    if (auto_commit_follows_work(plain->app->spec))
        batch_work_rewind(&plain->work, failure->first.offset);
    else
        batch_work_abandon(&plain->work);
    app_fail(plain->app, ERROR_RECORD_FAILED);
}

static void attempt_failed(void *loop, FailedAttempt failure)
{
    PlainLoop *plain = loop;
    App *app = plain->app;
    const RetrySpec *retry = &app->spec->retry;
    if (retry->pauses)
        failure.number = failure_counts_add(&plain->failure_counts, failure.first);
    const RetryStep step = failure_judge(app, retry, &failure);
    if (step == RETRY_GIVE_UP) {
        skip_record(plain, &failure);
    } else if (step == RETRY_STOP) {
        throw_failure(plain, &failure);
    } else if (retry->pauses) {
        batch_work_rewind(&plain->work, failure.first.offset);
        timer_set(app->world->engine, &plain->resume,
                  world_now(app->world) + MAX(failure.backoff, SHORTEST_BACKOFF));
        commit_batch(plain);
    } else {
        batch_work_try_again_after(&plain->work, failure.backoff);
    }
}

static void failed(void *loop, KafkaError error)
{
    const PlainLoop *plain = loop;
    app_fail(plain->app, error);
}

static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions G_GNUC_UNUSED)
{
    const PlainLoop *plain = loop;
    return app_draw_callback_length(plain->app, kind);
}

static void report_pending(void *loop)
{
    const PlainLoop *plain = loop;
    if (plain->uncommitted != NULL)
        held_batch_report_pending(plain->uncommitted, plain->app);
    batch_work_report_pending(loop);
}

static void *create(App *app)
{
    const CommitPolicy commits = commit_policy_of(app->spec);
    PlainLoop *plain = g_new(PlainLoop, 1);
    *plain = (PlainLoop){.app = app};
    batch_work_init(&plain->work, app,
                    (BatchListener){.record_finished = commits.after_record ? commit_record : NULL,
                                    .batch_finished = commits.after_batch ? commit_batch : go_on,
                                    .attempt_failed = attempt_failed});
    timer_init(&plain->resume, end_pause, plain, &app->process->link.pause);
    return plain;
}

static void destroy(void *loop)
{
    PlainLoop *plain = loop;
    timer_cancel(plain->app->world->engine, &plain->resume);
    batch_work_clear(&plain->work);
    failure_counts_clear(&plain->failure_counts);
    g_free(plain);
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
                         .catch_up = batch_work_catch_up,
                         .postpone = batch_work_postpone,
                         .report_pending = report_pending,
                         .settle = batch_work_settle,
                         .retime = batch_work_retime,
                         .fast_forward = &LOOP_HOLDS_NOTHING};
