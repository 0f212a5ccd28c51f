/* A listener that takes a whole batch, and throws an exception that names no record. The error handler then
 * pauses the consumer and calls the listener again with the same batch, from memory, with polls in between
 * (ErrorHandlingUtils.retryBatch). A revocation takes nothing out of that batch. */
#include "model/app/spring/container.h"

void batch_listener_end_retry(Container *container)
{
    held_batch_clear(&container->retry.held);
    container->retry = (BatchRetry){0};
}

/* A batch is acknowledged by its last record of each partition, and COUNT counts those (ackBatch). */
static void ack_whole_batch(Container *container, const Batch *batch)
{
    for (const BatchRange *range = batch->ranges; range < batch->ranges + batch->range_count; range++)
        acks_add(container, (PartitionOffset){range->partition, range->offsets.end}, 1);
}

static void poll_paused(Container *container, TimerFunction then)
{
    container->retry.after_poll = then;
    client_pause_fetching(container->app->client, true);
    app_poll_for(container->app, 0, true);
}

static void call_listener_again(void *loop)
{
    Container *container = loop;
    batch_work_begin(&container->work, &container->retry.held);
}

static void end_backoff(void *loop)
{
    Container *container = loop;
    if (container->app->stopping) {
        batch_listener_end_retry(container);
        container_go_on(container);
    } else if (container->behaviour.polls_after_batch_backoff) {
        poll_paused(container, call_listener_again);
    } else {
        call_listener_again(container);
    }
}

static void end_step_of_backoff(void *loop);

static void take_step_of_backoff(void *loop)
{
    Container *container = loop;
    if (container->app->stopping || world_now(container->app->world) >= container->backoff_ends)
        end_backoff(container);
    else
        app_move_later(container->app, container_sleep_step(container, container->failure.backoff),
                       end_step_of_backoff);
}

static void end_step_of_backoff(void *loop)
{
    Container *container = loop;
    if (container->app->stopping)
        end_backoff(container);
    else
        poll_paused(container, take_step_of_backoff);
}

/* Where it polls during the back-off, it does so after each step but the first
 * (ListenerUtils.conditionalSleepWithPoll). */
static void begin_backoff(void *loop)
{
    Container *container = loop;
    const Micros backoff = container->failure.backoff;
    container->backoff_ends = world_now(container->app->world) + backoff;
    if (container->behaviour.polls_during_batch_backoff)
        app_move_later(container->app, container_sleep_step(container, backoff), take_step_of_backoff);
    else
        container_sleep(container, CAUSE_BACKOFF, backoff, end_backoff);
}

/* The back-off stays at its last length once the attempts have run out (SeekToCurrentBatchErrorHandler). */
static void seek_batch_and_sleep(Container *container)
{
    App *app = container->app;
    Batch *held = &container->retry.held;
    RetrySpec retry = *container_handler_retry(container);
    retry.max_backoff = retry.attempts > 1 ? retry_backoff(&retry, retry.attempts - 1) : 0;
    retry.attempts = ATTEMPTS_UNLIMITED;
    failure_judge(app, &retry, &container->failure);
    for (const BatchRange *range = held->ranges; range < held->ranges + held->range_count; range++)
        client_seek(app->client, (PartitionOffset){range->partition, range->offsets.first});
    held_batch_clear(held);
    container->backoff_ends = world_now(app->world) + container->failure.backoff;
    container_sleep(container, CAUSE_BACKOFF, container->failure.backoff, container_go_on);
}

static void batch_failed(void *loop, FailedAttempt failure)
{
    Container *container = loop;
    App *app = container->app;
    BatchRetry *retry = &container->retry;
    held_batch_keep(&retry->held, app, container->work.latest);
    batch_work_abandon(&container->work);
    container->failure = failure;
    container->failure.number = ++retry->failures;
    if (container->behaviour.seeks_failed_batch && !container_handler_retry(container)->stops) {
        seek_batch_and_sleep(container);
        return;
    }
    const RetryStep step = failure_judge(app, container_handler_retry(container), &container->failure);
    if (step == RETRY_AFTER_BACKOFF) {
        poll_paused(container, begin_backoff);
    } else if (step == RETRY_STOP) {
        batch_listener_end_retry(container);
        container_fail(container, ERROR_RECORD_FAILED);
    } else {
        failure_give_up_batch(app, &container->failure, &retry->held);
        ack_whole_batch(container, &retry->held);
        batch_listener_end_retry(container);
        container_go_on(container);
    }
}

/* What this commit throws counts as the listener's failure, so a batch that has succeeded is run again
 * (doInvokeBatchListener). */
static void after_batch_commit(Container *container, KafkaError error)
{
    const Batch *batch = container->work.latest;
    if (error == ERROR_NONE) {
        batch_listener_end_retry(container);
        container_go_on(container);
        return;
    }
    batch_failed(
        container,
        (FailedAttempt){.first = {batch->ranges[0].partition, batch->ranges[0].offsets.first},
                        .records = MIN(batch->records, container->app->spec->settings.max_poll_records),
                        .cause = CAUSE_COMMIT_FAILED,
                        .error = error});
}

static void batch_succeeded(void *loop)
{
    Container *container = loop;
    const bool is_retry = container->retry.held.records > 0;
    ack_whole_batch(container, container->work.latest);
    if (container->spec->ack_mode == ACK_MANUAL_IMMEDIATE ||
        (container->behaviour.commits_after_batch_listener && !is_retry))
        acks_commit_if_due(container, after_batch_commit);
    else
        after_batch_commit(container, ERROR_NONE);
}

static void retry_batch_inside_listener(void *loop, FailedAttempt failure)
{
    Container *container = loop;
    App *app = container->app;
    const Batch *batch = container->work.latest;
    const RetryStep step = failure_judge(app, &app->spec->retry, &failure);
    if (step == RETRY_AFTER_BACKOFF) {
        batch_work_try_again_after(&container->work, failure.backoff);
        return;
    }
    batch_work_abandon(&container->work);
    if (step == RETRY_STOP) {
        batch_listener_end_retry(container);
        container_fail(container, ERROR_RECORD_FAILED);
    } else {
        failure_give_up_batch(app, &failure, batch);
        batch_succeeded(container);
    }
}

BatchListener batch_listener(const Container *container)
{
    return (BatchListener){
        .is_one_call = true,
        .batch_finished = batch_succeeded,
        .attempt_failed = container->app->spec->retry.is_inline ? retry_batch_inside_listener : batch_failed};
}
