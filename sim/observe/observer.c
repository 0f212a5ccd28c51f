#include "observe/internal.h"

#include <math.h>
#include <string.h>

enum { MOST_SERIES_POINTS = 240, FEWEST_SERIES_POINTS = 12, SERIES_LOOKUPS = 72000 };

static RunResult *new_result(const Scenario *scenario, bool with_timeline)
{
    RunResult *result = g_new0(RunResult, 1);
    result->episodes = g_array_new(FALSE, FALSE, sizeof(Episode));
    result->operations = g_array_new(FALSE, FALSE, sizeof(Operation));
    result->series = g_array_new(FALSE, FALSE, sizeof(SeriesPoint));
    result->final_assignment = partition_lists_new();
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    result->entries = g_new0(EntryResult, (size_t)scenario->entry_count);
    result->groups = g_new0(GroupResult, (size_t)scenario->group_count);
    result->final_groups = g_new0(int, (size_t)scenario->consumer_count);
    result->told_until = NEVER;
    result->timeline = with_timeline ? timeline_new(scenario) : NULL;
    return result;
}

void run_result_free(RunResult *result)
{
    g_array_unref(result->episodes);
    g_array_unref(result->operations);
    g_array_unref(result->series);
    g_ptr_array_unref(result->final_assignment);
    g_ptr_array_unref(result->warnings);
    g_clear_pointer(&result->timeline, timeline_free);
    g_free(result->entries);
    g_free(result->groups);
    g_free(result->final_groups);
    g_free(result);
}

static int *map_group_partitions(const Scenario *scenario)
{
    int *partition_of_group_partition = g_new0(int, (size_t)scenario->group_partition_count);
    for (int group = 0; group < scenario->group_count; group++) {
        const TopicSet *topics = &scenario->groups[group].topics;
        for (int i = 0; i < topics->count; i++) {
            const TopicSpec *topic = &scenario->topics[topics->topics[i]];
            for (int n = 0; n < traffic_most_partitions(&topic->traffic); n++)
                partition_of_group_partition[scenario_group_partition(
                    scenario, group, topic->first_partition + n)] = topic->first_partition + n;
        }
    }
    return partition_of_group_partition;
}

Observer *observer_new(const Scenario *scenario, Arrivals *logs, bool with_timeline)
{
    Observer *observer = g_new(Observer, 1);
    *observer = (Observer){.scenario = scenario,
                           .logs = logs,
                           .result = new_result(scenario, with_timeline),
                           .partition_of_group_partition = map_group_partitions(scenario),
                           .shares = g_new0(GroupPartitionShares, (size_t)scenario->group_partition_count),
                           .consumers = g_new0(ConsumerView, (size_t)scenario->consumer_count),
                           .groups = g_new(GroupView, (size_t)scenario->group_count)};
    observer->metrics = observer->result->metrics;
    for (int group = 0; group < scenario->group_count; group++)
        observer->groups[group] =
            (GroupView){.latest = NO_EPISODE, .rebalance = NO_EPISODE, .failover = NO_EPISODE};
    ledger_init(observer);
    lag_init(observer);
    spells_init(observer);
    ownership_init(observer);
    recovery_init(observer);
    operations_init(observer);
    return observer;
}

static void warn_of_skipped_event(Observer *observer, const TraceEvent *event)
{
    const Scenario *scenario = observer->scenario;
    const bool running = event->cause == CAUSE_RUNNING;
    g_autofree char *place =
        event->count >= 0 ? g_strdup_printf("events/%d", (int)event->count) : g_strdup("a consumer's start");
    g_autofree char *who =
        event->consumer != TRACE_NOBODY
            ? g_strdup(scenario->processes[scenario->consumers[event->consumer].process].name)
        : event->broker >= 0 ? g_strdup_printf("broker %d", event->broker)
                             : g_strdup(running ? "every broker" : "the coordinator");
    if (observer->result->warnings->len < MOST_EPISODES)
        g_ptr_array_add(observer->result->warnings,
                        g_strdup_printf("%s: skipped: %s is %s at %s", place, who,
                                        running                        ? "running"
                                        : event->cause == CAUSE_NO_POD ? "without a started pod"
                                                                       : "not running",
                                        units_exact(event->at).text));
}

static void count_rdkafka_event(RdkafkaLog *log, const TraceEvent *event)
{
    log->poll_timeouts += event->kind == TRACE_POLL_TIMEOUT;
    log->errors[event->error] += event->kind == TRACE_CLIENT_ERROR;
    log->commit_failures[event->error] += event->kind == TRACE_COMMIT_FAILED;
}

static void count_event(Observer *observer, const TraceEvent *event)
{
    double *metrics = observer->metrics;
    metrics[METRIC_REBALANCES] += event->kind == TRACE_GENERATION && event->count > 0;
    metrics[METRIC_SESSION_EXPIRIES] +=
        event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_SESSION_EXPIRED;
    metrics[METRIC_POLL_TIMEOUTS] += event->kind == TRACE_POLL_TIMEOUT;
    metrics[METRIC_COMMIT_FAILURES] += event->kind == TRACE_COMMIT_FAILED;
    metrics[METRIC_FATAL_ERRORS] += event->kind == TRACE_FATAL;
    if (release_is_rdkafka(event->release))
        count_rdkafka_event(&observer->result->rdkafka_log, event);
    if (event->kind == TRACE_CLIENT_ERROR)
        observer->result->errors[event->error]++;
    else if (event->kind == TRACE_COMMIT_FAILED)
        observer->result->commit_failures[event->error]++;
    else if (event->kind == TRACE_EVENT_SKIPPED)
        warn_of_skipped_event(observer, event);
}

void observer_event(Observer *observer, const TraceEvent *event)
{
    observer->result->fingerprint = trace_fingerprint_event(observer->result->fingerprint, event);
    if (event->kind == TRACE_COMMITTED || event->kind == TRACE_OFFSET_RESET) {
        lag_event(observer, event);
        return;
    }
    series_note_counts(observer, event->at);
    count_event(observer, event);
    recovery_event(observer, event);
    ownership_event(observer, event);
    shares_event(observer, event);
    operations_event(observer, event);
    causes_event(observer, event);
    mishaps_event(observer, event);
    spells_event(observer, event);
    episodes_event(observer, event);
    states_event(observer, event);
}

void observer_records(Observer *observer, const TraceRecords *records)
{
    const int group_partition =
        scenario_group_partition(observer->scenario, records->group, records->partition);
    observer->result->fingerprint = trace_fingerprint_records(observer->result->fingerprint, records);
    const double repeats = (double)ledger_add(observer, records, group_partition);
    observer->lag.credit += records->kind != RECORDS_SKIPPED;
    EntryResult *entry = &observer->result->entries[observer_entry_of(observer, records->consumer)];
    entry->fullest_batch = MAX(entry->fullest_batch, records->batch_records);
    if (repeats == 0)
        return;
    Episode *episode = episodes_latest(observer, records->group);
    observer->metrics[METRIC_DUPLICATES] += repeats;
    if (shares_is_doubled(observer, records->group, group_partition))
        observer->metrics[METRIC_DOUBLE_OWNER_DUPLICATES] += repeats;
    else if (episode != NULL)
        episode->repeats += repeats;
}

int observer_series_points(const Observer *observer)
{
    return CLAMP(SERIES_LOOKUPS / observer->scenario->group_partition_count, FEWEST_SERIES_POINTS,
                 MOST_SERIES_POINTS);
}

bool observer_wants_sample(const Observer *observer)
{
    return observer->lag.wants_sample;
}

void observer_sample(Observer *observer, Micros now, bool for_series)
{
    SeriesPoint point = {.at = now, .processed = observer->ledger.processed};
    lag_sample(observer, &point);
    point.unprocessed = point.produced - observer->ledger.distinct;
    count_range_include(&observer->step.unprocessed, point.unprocessed);
    if (for_series)
        series_add_point(observer, point);
}

void observer_end_warmup(Observer *observer)
{
    RunResult *result = observer->result;
    observer->counted_from = observer->scenario->warmup;
    const int still_doubled = shares_end_warmup(observer);
    ownership_count_until(observer, observer->counted_from);
    ledger_end_warmup(observer);
    const int still_down = episodes_end_warmup(observer);
    operations_count_until(observer, observer->counted_from);
    result->warmup_harm =
        (WarmupHarm){.expulsions = result->expulsions,
                     .duplicates = (int64_t)result->metrics[METRIC_DUPLICATES],
                     .fatal_errors = (int64_t)result->metrics[METRIC_FATAL_ERRORS] - still_down,
                     .double_assigned = (int64_t)result->metrics[METRIC_DOUBLE_ASSIGNED] - still_doubled};
    for (int entry = 0; entry < observer->scenario->entry_count; entry++)
        result->entries[entry].fullest_batch = 0;
    memset(result->metrics, 0, sizeof result->metrics);
    memset(result->errors, 0, sizeof result->errors);
    memset(result->commit_failures, 0, sizeof result->commit_failures);
    result->rdkafka_log = (RdkafkaLog){0};
    result->processed_after_warmup = result->expulsions = 0;
    result->metrics[METRIC_DOUBLE_ASSIGNED] = still_doubled;
    result->metrics[METRIC_FATAL_ERRORS] = still_down;
}

RunResult *observer_finish(Observer *observer)
{
    RunResult *result = observer->result;
    ownership_finish(observer);
    shares_finish(observer);
    states_finish(observer);
    episodes_finish(observer);
    operations_finish(observer);
    lag_finish(observer);
    ledger_finish(observer);
    recovery_finish(observer);
    spells_finish(observer);
    causes_finish(observer);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const bool is_latency = metric >= METRIC_LATENCY_P50_S && metric <= METRIC_LATENCY_MAX_S;
        if (metric_is_seconds(metric) || metric == METRIC_CONSUMER_HOURS)
            result->metrics[metric] = round(result->metrics[metric] * SECOND) / SECOND;
        if (!is_latency || isnan(result->metrics[metric]))
            result->judged[metric] = result->metrics[metric];
    }
    verdict_judge(observer->scenario, result);
    g_free(observer->lag.group_partitions);
    g_free(observer->partition_of_group_partition);
    g_free(observer->shares);
    g_free(observer->consumers);
    g_free(observer->groups);
    g_free(observer);
    return result;
}
