#include "observe/result.h"

RunResult *run_result_new(Lineup *lineup, bool with_timeline)
{
    RunResult *result = g_new(RunResult, 1);
    *result = (RunResult){.lineup = lineup,
                          .warnings = g_ptr_array_new_with_free_func(g_free),
                          .skipped_events = g_array_new(FALSE, FALSE, sizeof(SkippedEvent)),
                          .episodes = g_array_new(FALSE, FALSE, sizeof(Episode)),
                          .operations = g_array_new(FALSE, FALSE, sizeof(Operation)),
                          .disruptions = g_array_new(FALSE, FALSE, sizeof(Disruption)),
                          .told_until = NEVER,
                          .marks = g_array_new(FALSE, FALSE, sizeof(Mark)),
                          .marked_until = NEVER,
                          .logged = g_array_new(FALSE, FALSE, sizeof(LoggedErrors)),
                          .failures = g_array_new(FALSE, FALSE, sizeof(FailureTotal)),
                          .dependencies = g_new(DependencyTotal, (size_t)lineup->dependency_count),
                          .dependency_faults = g_array_new(FALSE, FALSE, sizeof(DependencyFault)),
                          .timeline = with_timeline ? timeline_new(lineup) : NULL,
                          .entries = g_new0(EntryResult, (size_t)lineup->entry_count),
                          .groups = g_new0(GroupResult, (size_t)lineup->group_count),
                          .final_assignment = partition_lists_new(),
                          .final_groups = g_new0(int, (size_t)lineup->consumer_count),
                          .series = g_array_new(FALSE, FALSE, sizeof(SeriesPoint))};
    for (int i = 0; i < lineup->dependency_count; i++)
        result->dependencies[i] = (DependencyTotal){.first_at = NEVER};
    return result;
}

static void free_without_excerpt(RunResult *result)
{
    g_array_unref(result->marks);
    lineup_free(result->lineup);
    g_ptr_array_unref(result->warnings);
    g_array_unref(result->skipped_events);
    g_array_unref(result->episodes);
    g_array_unref(result->operations);
    g_array_unref(result->disruptions);
    g_array_unref(result->logged);
    g_array_unref(result->failures);
    g_free(result->dependencies);
    g_array_unref(result->dependency_faults);
    g_clear_pointer(&result->timeline, timeline_free);
    g_free(result->entries);
    g_free(result->groups);
    g_ptr_array_unref(result->final_assignment);
    g_free(result->final_groups);
    g_array_unref(result->series);
    g_clear_pointer(&result->budget.steps, g_array_unref);
    g_free(result);
}

void run_result_free(RunResult *result)
{
    g_clear_pointer(&result->excerpt, free_without_excerpt);
    free_without_excerpt(result);
}

bool metric_needs_accounts(Metric metric)
{
    static const bool needs[METRIC_COUNT] = {
        [METRIC_PRODUCED] = true,
        [METRIC_PROCESSED] = true,
        [METRIC_DUPLICATES] = true,
        [METRIC_UNPROCESSED] = true,
        [METRIC_LATENCY_P50_S] = true,
        [METRIC_LATENCY_P99_S] = true,
        [METRIC_LATENCY_MAX_S] = true,
        [METRIC_LOST] = true,
        [METRIC_OUT_OF_ORDER] = true,
        [METRIC_LAG_MAX] = true,
        [METRIC_LAG_END] = true,
        [METRIC_OLDEST_UNPROCESSED_S] = true,
        [METRIC_COMMIT_STALL_MAX_S] = true,
        [METRIC_DRAIN_S] = true,
        [METRIC_DOUBLE_OWNER_DUPLICATES] = true,
        [METRIC_COMMIT_STALL_END_S] = true,
        [METRIC_LATE] = true,
        [METRIC_LATE_SHARE] = true,
        [METRIC_LATE_SHARE_MAX] = true,
        [METRIC_BUSY_MAX] = true,
    };
    return needs[metric];
}

const LoggedErrors *run_result_logged_by(const RunResult *result, const ClientFamily *family)
{
    static const LoggedErrors silent = {0};
    for (guint i = 0; i < result->logged->len; i++)
        if (g_array_index(result->logged, LoggedErrors, i).client.family == family)
            return &g_array_index(result->logged, LoggedErrors, i);
    return &silent;
}
