/* A listener that takes one record at a time, and the error handler's way with it: commit the earlier
 * records, back off, and seek every partition to its first unprocessed record (DefaultErrorHandler,
 * SeekUtils.doSeeks). Each attempt therefore has a poll and a fetch of its own. */
#include "model/app/spring/container.h"

/* Whether the ack mode needs to hear of each record. Otherwise the finished ones are acknowledged together.
 */
static bool acks_one_by_one(const Container *container)
{
    const CommitPolicy *commits = &container->commits;
    return commits->after_record || commits->records_apart > 0 || commits->time_apart > 0;
}

static void ack_finished_records(Container *container)
{
    const Batch *batch = container->work.latest;
    for (int i = 0; i < batch->range_count && !acks_one_by_one(container); i++) {
        const OffsetRange finished = batch_work_finished_of(&container->work, i);
        if (finished.first < finished.end)
            acks_add(container, (PartitionOffset){batch->ranges[i].partition, finished.end}, 1);
    }
}

static void end_of_records(void *loop)
{
    Container *container = loop;
    ack_finished_records(container);
    container_go_on(container);
}

static void take_next_record(Container *container)
{
    if (container->app->stopping && container->spec->immediate_stop &&
        container->behaviour.has_immediate_stop) {
        ack_finished_records(container);
        batch_work_abandon(&container->work);
        container_go_on(container);
    } else {
        batch_work_go_on(&container->work);
    }
}

static void seek_to_failed_record(void *loop)
{
    Container *container = loop;
    batch_work_rewind(&container->work, container->failure.first.offset);
    container_go_on(container);
}

static void stop_for_failed_record(Container *container)
{
    batch_work_abandon(&container->work);
    container_fail(container, ERROR_RECORD_FAILED);
}

/* What this commit throws is only logged. */
static void after_recovery(Container *container, KafkaError error G_GNUC_UNUSED)
{
    container_go_on(container);
}

/* The records after it are sought all the same. The record is then acknowledged like any other, except under
 * MANUAL_IMMEDIATE (commitOffsetsIfNeededAfterHandlingError). */
static void skip_failed_record(Container *container)
{
    const PartitionOffset record = container->failure.first;
    failure_counts_forget(&container->listener_failures, record.partition);
    failure_counts_forget(&container->commit_failures, record.partition);
    batch_work_give_up(&container->work, &container->failure);
    batch_work_rewind(&container->work, record.offset + 1);
    if (container->spec->ack_mode != ACK_MANUAL_IMMEDIATE)
        acks_add(container, (PartitionOffset){record.partition, record.offset + 1}, 1);
    if (container->spec->ack_mode == ACK_RECORD)
        acks_commit(container, after_recovery);
    else
        container_go_on(container);
}

/* In old releases the handler itself throws if its commit does. Nothing is sought then, and the listener gets
 * the next record. */
static bool handler_throws(const Container *container, KafkaError commit_error)
{
    return commit_error != ERROR_NONE && !container->behaviour.handler_survives_failed_commit;
}

static void pass_over_failed_record(Container *container)
{
    batch_work_pass_over(&container->work);
    take_next_record(container);
}

/* A commit throws another type of exception than the listener does, and a change of type starts the count
 * again (FailedRecordTracker.getFailedRecordInstance). */
static int64_t count_failure(Container *container, const FailedAttempt *failure)
{
    const bool is_commit =
        failure->cause == CAUSE_COMMIT_FAILED && container->behaviour.recounts_on_new_exception;
    failure_counts_forget(is_commit ? &container->listener_failures : &container->commit_failures,
                          failure->first.partition);
    return failure_counts_add(is_commit ? &container->commit_failures : &container->listener_failures,
                              failure->first);
}

static void handle_failed_record(Container *container, KafkaError commit_error)
{
    const RetrySpec *retry = container_handler_retry(container);
    FailedAttempt *failure = &container->failure;
    if (handler_throws(container, commit_error)) {
        failure->number = 1;
        failure_judge(container->app, &(RetrySpec){.attempts = ATTEMPTS_UNLIMITED}, failure);
        pass_over_failed_record(container);
        return;
    }
    failure->number = count_failure(container, failure);
    const RetryStep step = failure_judge(container->app, retry, failure);
    container->backoff_ends = world_now(container->app->world) + failure->backoff;
    if (step == RETRY_GIVE_UP) {
        skip_failed_record(container);
    } else if (step == RETRY_STOP) {
        stop_for_failed_record(container);
    } else if (retry->pauses) {
        container_pause_all(container, failure->backoff);
        seek_to_failed_record(container);
    } else {
        container_sleep(container, CAUSE_BACKOFF, failure->backoff, seek_to_failed_record);
    }
}

static void call_handler(Container *container, AfterCommit handler)
{
    ack_finished_records(container);
    acks_commit_if_due(container, handler);
}

static void record_failed(void *loop, FailedAttempt failure)
{
    Container *container = loop;
    container->failure = failure;
    call_handler(container, handle_failed_record);
}

/* The commit is part of the listener's call, so what it throws counts as the record's failure. Only COUNT and
 * TIME swallow a CommitFailedException (doProcessCommits). */
static void after_record_commit(Container *container, KafkaError error)
{
    const int mode = container->spec->ack_mode;
    if (error == ERROR_NONE ||
        (error == ERROR_COMMIT_FAILED && mode != ACK_RECORD && mode != ACK_MANUAL_IMMEDIATE))
        take_next_record(container);
    else
        record_failed(container, (FailedAttempt){.first = batch_work_record_in_hand(&container->work),
                                                 .records = 1,
                                                 .cause = CAUSE_COMMIT_FAILED,
                                                 .error = error});
}

static void record_finished(void *loop, PartitionOffset next)
{
    Container *container = loop;
    if (acks_one_by_one(container))
        acks_add(container, next, batch_work_records_in_step(&container->work));
    if (container->commits.after_record ||
        (acks_one_by_one(container) && container->behaviour.checks_acks_after_each_record))
        acks_commit_if_due(container, after_record_commit);
    else
        take_next_record(container);
}

static void handle_rethrown_failure(Container *container, KafkaError commit_error)
{
    if (handler_throws(container, commit_error))
        pass_over_failed_record(container);
    else
        skip_failed_record(container);
}

/* The container sees nothing of a retry inside the listener, so a stop does not cut it short. */
static void retry_inside_listener(void *loop, FailedAttempt failure)
{
    Container *container = loop;
    const RetrySpec *retry = &container->app->spec->retry;
    container->failure = failure;
    const RetryStep step = failure_judge(container->app, retry, &container->failure);
    if (step == RETRY_AFTER_BACKOFF) {
        batch_work_try_again_after(&container->work, container->failure.backoff);
    } else if (step == RETRY_STOP) {
        ack_finished_records(container);
        stop_for_failed_record(container);
    } else if (retry->rethrows) {
        call_handler(container, handle_rethrown_failure);
    } else {
        batch_work_give_up(&container->work, &failure);
        record_finished(container, (PartitionOffset){failure.first.partition, failure.first.offset + 1});
    }
}

BatchListener record_listener(const Container *container)
{
    return (BatchListener){.record_finished = acks_one_by_one(container) ? record_finished : NULL,
                           .batch_finished = end_of_records,
                           .attempt_failed =
                               container->app->spec->retry.is_inline ? retry_inside_listener : record_failed};
}

void record_listener_stop(Container *container)
{
    batch_work_stop_after_each_record(&container->work, record_finished);
}
