#include "model/app/connect/connect.h"

#include "model/app/batch_work.h"
#include "model/app/held_batch.h"

typedef struct SinkTask {
    BatchWork work; /* first, as batch_work.h asks */
    App *app;
    Batch held;       /* put has refused it, and the partitions are paused */
    int64_t failures; /* since put last took a batch */
    Micros backoff;   /* how long the next poll waits after a failure; 0 if none */
    Micros backoff_ends;
    TraceCause failure; /* why put last failed */
    Micros next_flush;
    Micros poll_timeout;
    bool has_progress;      /* since its last commit */
    int64_t failed_commits; /* of the client, before that commit */
    bool is_closing;        /* it has begun its last flush */
} SinkTask;

static bool takes(const ConsumerSpec *spec)
{
    return spec->framework.kind == FRAMEWORK_CONNECT;
}

static LoopShape shape(const ConsumerSpec *spec)
{
    return (LoopShape){.threads = 1,
                       .poll_timeout = spec->framework.connect.flush_interval,
                       .commits = {.is_always_played = true}};
}

static Micros draw_flush(const SinkTask *task)
{
    App *app = task->app;
    const Micros length = distribution_next(&app->spec->framework.connect.on_commit, &app->callback_lengths);
    return micros_round((double)length * app->process->slow_factor);
}

/* A new array of how far put has taken these partitions, or with NULL all. It is empty if nothing has changed
 * since the last commit that succeeded, and the task then sends none (commitOffsets). */
static GArray *offsets_to_commit(const SinkTask *task, const PartitionList *partitions)
{
    const Client *client = task->app->client;
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(PartitionOffset));
    const bool has_news = task->has_progress || client_failed_commits(client) != task->failed_commits;
    for (int i = 0; i < client_partition_count(client) && has_news; i++) {
        PartitionOffset taken = client_position(client, i);
        for (int n = 0; n < task->held.range_count; n++)
            if (task->held.ranges[n].partition == taken.partition)
                taken.offset = task->held.ranges[n].offsets.first;
        if (taken.offset != NO_OFFSET &&
            (partitions == NULL || partition_list_has(partitions, taken.partition)))
            g_array_append_val(offsets, taken);
    }
    return offsets;
}

static OffsetList list_of(const GArray *offsets)
{
    return (OffsetList){(int)offsets->len, (const void *)offsets->data};
}

static void note_all_committed(SinkTask *task)
{
    task->has_progress = false;
    task->failed_commits = client_failed_commits(task->app->client);
}

static void committed(void *loop, KafkaError error G_GNUC_UNUSED)
{
    const SinkTask *task = loop;
    app_close(task->app);
}

static void commit_and_close(void *loop)
{
    const SinkTask *task = loop;
    g_autoptr(GArray) offsets = offsets_to_commit(task, NULL);
    if (offsets->len > 0)
        client_commit_sync(task->app->client, list_of(offsets));
    else
        app_close(task->app);
}

static void poll_for_records(SinkTask *task)
{
    const Micros timeout = task->backoff > 0 ? MIN(task->backoff, task->poll_timeout) : task->poll_timeout;
    task->backoff = 0;
    client_pause_fetching(task->app->client, task->held.records > 0);
    app_poll_for(task->app, timeout, true);
}

static void go_on(void *loop);

static void commit_and_poll(void *loop)
{
    SinkTask *task = loop;
    g_autoptr(GArray) offsets = offsets_to_commit(task, NULL);
    note_all_committed(task);
    if (offsets->len > 0)
        client_commit_async(task->app->client, list_of(offsets));
    if (task->app->stopping)
        app_move_later(task->app, 0, go_on);
    else
        poll_for_records(task);
}

static void flush_before(SinkTask *task, TimerFunction then)
{
    app_stay_away(task->app, CAUSE_FLUSH,
                  client_partition_count(task->app->client) > 0 ? draw_flush(task) : 0, then);
}

/* The poll's timeout is worked out before the flush, and so a flush puts off the next one (iteration). */
static void go_on(void *loop)
{
    SinkTask *task = loop;
    const Micros now = world_now(task->app->world);
    const bool is_flush_due = now >= task->next_flush;
    SIM_ASSERT(task->app->world->engine, !batch_work_is_under_way(&task->work));
    if (is_flush_due)
        task->next_flush = now + task->app->spec->framework.connect.flush_interval;
    task->poll_timeout = task->next_flush - now;
    task->is_closing = task->app->stopping;
    if (task->is_closing)
        flush_before(task, commit_and_close);
    else if (is_flush_due)
        flush_before(task, commit_and_poll);
    else
        poll_for_records(task);
}

static void polled(void *loop, const Batch *batch)
{
    SinkTask *task = loop;
    SIM_ASSERT(task->app->world->engine, batch->records == 0 || task->held.records == 0);
    if (batch->records > 0)
        batch_work_begin(&task->work, batch);
    else if (task->held.records > 0 && !task->app->stopping)
        batch_work_begin(&task->work, &task->held);
    else
        app_move_later(task->app, 0, go_on);
}

static void put_returned(void *loop)
{
    SinkTask *task = loop;
    held_batch_clear(&task->held);
    task->failures = 0;
    task->has_progress = true;
    go_on(task);
}

/* A paused task polls for its back-off or until its next flush, whichever is sooner, and without a back-off
 * until that flush. The trace gets that wait, which may be far from the one that put asked for. */
static RetrySpec retry_as_played(const SinkTask *task, Micros asked)
{
    const ConsumerSpec *spec = task->app->spec;
    const Micros left = task->next_flush - world_now(task->app->world);
    const Micros until_flush = left > 0 ? left : spec->framework.connect.flush_interval;
    RetrySpec retry = spec->retry;
    if (retry.pauses) {
        retry.backoff = retry.max_backoff = asked > 0 ? MIN(asked, until_flush) : until_flush;
        retry.multiplier = 1;
    }
    return retry;
}

static void put_failed(void *loop, FailedAttempt failure)
{
    SinkTask *task = loop;
    App *app = task->app;
    failure.number = ++task->failures;
    const RetrySpec retry = retry_as_played(task, retry_backoff(&app->spec->retry, failure.number));
    const RetryStep step = failure_judge(app, &retry, &failure);
    if (step == RETRY_AFTER_BACKOFF && !app->spec->retry.pauses) {
        batch_work_try_again_after(&task->work, failure.backoff);
        return;
    }
    held_batch_keep(&task->held, app, task->work.latest);
    batch_work_abandon(&task->work);
    if (step == RETRY_STOP) {
        app_fail_alone(app, ERROR_RECORD_FAILED);
    } else if (step == RETRY_GIVE_UP) {
        failure_give_up_batch(app, &failure, &task->held);
        put_returned(task);
    } else {
        task->backoff = MAX(failure.backoff, SHORTEST_BACKOFF);
        task->backoff_ends = world_now(app->world) + task->backoff;
        task->failure = failure.cause;
        go_on(task);
    }
}

static void failed(void *loop, KafkaError error)
{
    const SinkTask *task = loop;
    app_fail_alone(task->app, error);
}

static void cut_backoff(SinkTask *task)
{
    const Micros left = task->backoff_ends - world_now(task->app->world);
    task->backoff_ends = 0;
    if (left > 0)
        app_trace(task->app,
                  &(TraceEvent){.kind = TRACE_BACKOFF_CUT, .cause = task->failure, .length = left});
}

/* Partitions that are revoked are flushed and committed, and those that are lost are not (closePartitions).
 */
static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions)
{
    SinkTask *task = loop;
    Client *client = task->app->client;
    Micros length = app_draw_callback_length(task->app, kind);
    if (kind == TRACE_ASSIGNED) {
        client_position_in_callback(client, false);
        return length;
    }
    if (kind == TRACE_REVOKED && !task->is_closing) {
        g_autoptr(GArray) offsets = offsets_to_commit(task, partitions);
        client_commit_in_callback(client, list_of(offsets), true);
        length += draw_flush(task);
    }
    if (partitions->count == client_partition_count(client))
        note_all_committed(task);
    held_batch_drop(&task->held, partitions);
    if (task->held.records == 0)
        cut_backoff(task);
    client_pause_fetching(client, task->held.records > 0);
    return length;
}

static void stop(void *loop)
{
    SinkTask *task = loop;
    cut_backoff(task);
    client_wake_up(task->app->client);
}

static void *create(App *app)
{
    SinkTask *task = g_new(SinkTask, 1);
    *task = (SinkTask){.app = app,
                       .next_flush = world_now(app->world) + app->spec->framework.connect.flush_interval};
    batch_work_init(
        &task->work, app,
        (BatchListener){.is_one_call = true, .batch_finished = put_returned, .attempt_failed = put_failed});
    return task;
}

static void destroy(void *loop)
{
    SinkTask *task = loop;
    batch_work_clear(&task->work);
    held_batch_clear(&task->held);
    g_free(task);
}

static void report_pending(void *loop)
{
    const SinkTask *task = loop;
    if (batch_work_is_under_way(&task->work))
        batch_work_report_pending(loop);
    else
        held_batch_report_pending(&task->held, task->app);
}

static Micros next_duty(const void *loop)
{
    const SinkTask *task = loop;
    return task->next_flush;
}

static void skip_ended(void *loop, CommitPhase phase G_GNUC_UNUSED)
{
    SinkTask *task = loop;
    task->has_progress = true;
}

const Loop CONNECT_LOOP = {.takes = takes,
                           .shape = shape,
                           .create = create,
                           .destroy = destroy,
                           .go_on = go_on,
                           .polled = polled,
                           .committed = committed,
                           .failed = failed,
                           .rebalanced = rebalanced,
                           .catch_up = batch_work_catch_up,
                           .stop = stop,
                           .postpone = batch_work_postpone,
                           .report_pending = report_pending,
                           .settle = batch_work_settle,
                           .retime = batch_work_retime,
                           .fast_forward =
                               &(const LoopFastForward){.next_duty = next_duty, .skip_ended = skip_ended}};
