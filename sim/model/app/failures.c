#include "model/app/failures.h"

#include "model/dependency.h"

Attempt attempt_begin(App *app, Work *work, PartitionOffset record)
{
    const ConsumerSpec *spec = app->spec;
    const OffsetRange alone = {record.offset, record.offset + 1};
    const DependencyCall call = spec->dependency != NULL
                                    ? dependency_call(app->world, spec->dependency, app->group, app->consumer)
                                    : (DependencyCall){0};
    if (call.failure != CAUSE_NONE)
        return (Attempt){call.length, call.failure};
    Attempt attempt = {call.length + app_time_of_work(app, work_of_record(work, record.offset)), CAUSE_NONE};
    if (attempts_meet_poison(app_attempts(app), app->group, work_poison_at(work, record.offset)))
        attempt.doom = CAUSE_POISON;
    else if (work_next_failing(work, spec->failure_share, alone) < alone.end)
        attempt.doom = CAUSE_CHANCE;
    return attempt;
}

RetryStep failure_judge(App *app, const RetrySpec *retry, FailedAttempt *failure)
{
    const bool was_last = failure->number >= retry->attempts;
    SIM_ASSERT(app->world->engine, failure->cause != CAUSE_NONE && !fast_forward_is_skipping(&app->forward));
    fast_forward_interrupt(&app->forward, ASSUMED_SUCCESS);
    failure->backoff = was_last ? 0 : retry_backoff(retry, failure->number);
    app_trace(app, &(TraceEvent){.kind = TRACE_ATTEMPT_FAILED,
                                 .cause = failure->cause,
                                 .error = failure->error,
                                 .offset_count = 1,
                                 .offsets = &failure->first,
                                 .records = failure->records,
                                 .attempt = failure->number,
                                 .length = failure->backoff});
    if (!was_last)
        return RETRY_AFTER_BACKOFF;
    return retry->stops ? RETRY_STOP : RETRY_GIVE_UP;
}

void failure_give_up(App *app, const FailedAttempt *failure, BatchRange range)
{
    app_trace(app, &(TraceEvent){.kind = TRACE_GIVEN_UP,
                                 .cause = failure->cause,
                                 .offset_count = 1,
                                 .offsets = &(PartitionOffset){range.partition, range.offsets.first},
                                 .records = range.offsets.end - range.offsets.first,
                                 .attempt = failure->number});
    app_report_finished_now(app, range, 0);
}

void failure_give_up_batch(App *app, const FailedAttempt *failure, const Batch *batch)
{
    for (int i = 0; i < batch->range_count; i++)
        failure_give_up(app, failure, batch->ranges[i]);
}

typedef struct FailureCount {
    int64_t offset;
    int64_t failures;
} FailureCount;

int64_t failure_counts_add(FailureCounts *counts, PartitionOffset record)
{
    if (counts->by_partition == NULL)
        counts->by_partition = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FailureCount *count = g_hash_table_lookup(counts->by_partition, GINT_TO_POINTER(record.partition));
    if (count == NULL) {
        count = g_new0(FailureCount, 1);
        g_hash_table_insert(counts->by_partition, GINT_TO_POINTER(record.partition), count);
    }
    if (count->offset != record.offset)
        *count = (FailureCount){.offset = record.offset};
    return ++count->failures;
}

void failure_counts_forget(FailureCounts *counts, int partition)
{
    if (counts->by_partition != NULL)
        g_hash_table_remove(counts->by_partition, GINT_TO_POINTER(partition));
}

void failure_counts_clear(FailureCounts *counts)
{
    g_clear_pointer(&counts->by_partition, g_hash_table_unref);
}
