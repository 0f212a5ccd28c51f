/* Decides whether a run kept up. docs/studies.md states these rules. */
#include "study/outcome.h"

#include <math.h>

enum { WINDOWS = 8 };

const char *run_status_name(RunStatus status)
{
    static const char *const names[STATUS_COUNT] = {"ok", "lag_grows", "commits_stall", "refused"};
    return names[status];
}

double mean_work_us(const ConsumerSpec *spec)
{
    const WorkModel *work = &spec->work;
    return (1 - work->slow_share) * work->ordinary.mean_us + work->slow_share * work->slow.mean_us;
}

/* A long batch holds commits up too, so it takes longer to call a stall where nothing has failed. */
static bool commits_stall(const Scenario *scenario, const RunResult *result)
{
    const double *metrics = result->metrics;
    const bool troubled = result->unowned_at_end > 0 || metrics[METRIC_COMMIT_FAILURES] > 0 ||
                          metrics[METRIC_POLL_TIMEOUTS] > 0 || metrics[METRIC_SESSION_EXPIRIES] > 0;
    Micros limit = MAX((scenario->duration - scenario->warmup) / (troubled ? 4 : 2), SECOND);
    for (int i = 0; i < scenario->entry_count; i++)
        if (scenario->entries[i].spec->commit == COMMIT_AUTO)
            limit = MAX(limit, 3 * scenario->entries[i].spec->settings.auto_commit_interval);
    return result->stalled_at_end >= limit;
}

/* The point with the fewest waiting records in one eighth of the run after its warm-up. */
static const SeriesPoint *trough(const Scenario *scenario, const GArray *series, int window)
{
    const Micros length = (scenario->duration - scenario->warmup) / WINDOWS;
    const Micros from = scenario->warmup + window * length;
    const SeriesPoint *lowest = NULL;
    for (guint i = 0; i < series->len; i++) {
        const SeriesPoint *point = &g_array_index(series, SeriesPoint, i);
        if (point->at > from && point->at <= from + length &&
            (lowest == NULL || point->unprocessed < lowest->unprocessed))
            lowest = point;
    }
    return lowest;
}

/* Troughs ignore a passing spike, and the rise must be beyond the chance swings of the arrivals. */
static bool troughs_rise(const Scenario *scenario, const RunResult *result)
{
    const SeriesPoint *first = trough(scenario, result->series, WINDOWS - 3);
    const SeriesPoint *second = trough(scenario, result->series, WINDOWS - 2);
    const SeriesPoint *third = trough(scenario, result->series, WINDOWS - 1);
    return first != NULL && second != NULL && third != NULL && first->unprocessed < second->unprocessed &&
           second->unprocessed < third->unprocessed &&
           (double)(third->unprocessed - first->unprocessed) >
               3 * sqrt((double)(third->produced - first->produced));
}

static const ConsumerSpec *final_spec(const Scenario *scenario, int consumer)
{
    for (int i = scenario->event_count - 1; i >= 0; i--) {
        const EventSpec *event = &scenario->events[i];
        if ((event->kind == EVENT_START || event->kind == EVENT_DEPLOY) &&
            consumer >= event->first_consumer && consumer < event->first_consumer + event->consumer_count)
            return event->spec;
    }
    return scenario->processes[scenario->consumers[consumer].process].entry->spec;
}

/* A slight overload hides in the noise of a short run, or behind a backlog that others are draining. */
static bool is_overloaded(const Scenario *scenario, const PartitionList *held, int consumer)
{
    const Micros span = MAX(scenario->duration / WINDOWS, 1);
    double records = 0;
    bool even = true;
    for (int i = 0; i < partition_list_count(held); i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, held->ids[i]);
        const Traffic *traffic = &topic->traffic;
        records +=
            (traffic_mass(traffic, scenario->duration) - traffic_mass(traffic, scenario->duration - span)) *
            traffic_share(traffic, held->ids[i] - topic->first_partition, traffic_most_partitions(traffic));
        even &= traffic->even;
    }
    const ConsumerSpec *spec = final_spec(scenario, consumer);
    const double load = records * mean_work_us(spec) / (double)span / MAX(spec->workers, 1);
    /* At exactly full load, only even arrivals leave the queue bounded. */
    return load > (even ? 1 + 1e-9 : 1 - 1e-9);
}

bool outcome_is_overloaded(const Scenario *scenario, const RunResult *result)
{
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
        if (scenario_process_of(scenario, consumer)->entry->autoscale == NULL &&
            is_overloaded(scenario, result->final_assignment->pdata[consumer], consumer))
            return true;
    return false;
}

Outcome outcome_of_run(const Scenario *scenario, const RunResult *result)
{
    const bool stalls = commits_stall(scenario, result);
    const bool grows = outcome_is_overloaded(scenario, result) || troughs_rise(scenario, result);
    /* Failed commits explain a growing lag; without them it is the overload that starves a partition. */
    Outcome outcome = {.status = stalls && (!grows || result->metrics[METRIC_COMMIT_FAILURES] > 0)
                                     ? STATUS_COMMITS_STALL
                                 : grows ? STATUS_LAG_GROWS
                                         : STATUS_OK};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        outcome.metrics[metric] = result->metrics[metric];
        outcome.judged[metric] = result->judged[metric];
    }
    return outcome;
}

Outcome outcome_of_refusal(const char *refusal)
{
    Outcome outcome = {.status = STATUS_REFUSED, .refusal = refusal};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        outcome.metrics[metric] = outcome.judged[metric] = (double)NAN;
    return outcome;
}
