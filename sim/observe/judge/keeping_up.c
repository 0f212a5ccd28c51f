#include "observe/judge/keeping_up.h"

#include <math.h>

enum { WINDOWS = 8 };

/* A shorter wait is never a backlog. */
#define LEAST_BACKLOG (2 * SECOND)

bool keeping_up_ends_with_backlog(const Scenario *scenario, const RunResult *result)
{
    const Waiting *waiting = &result->waiting;
    if (waiting->in_blackout >= LEAST_BLACKOUT ||
        waiting->unheld >= MIN(LONG_SPELL, MAX(scenario->duration / 4, LEAST_BACKLOG)))
        return true;
    /* The run may have ended while the group was replacing a member, which says nothing of its capacity. */
    if (waiting->in_backlog < LONG_SPELL && waiting->in_backlog < waiting->unheld + LEAST_BACKLOG)
        return false;
    /* A brief delay of a kind that the group has already got over once in this run is no backlog. */
    const bool was_behind_for_longer = !isnan(result->metrics[METRIC_DRAIN_S]);
    return waiting->in_backlog >= (was_behind_for_longer
                                       ? LONG_SPELL
                                       : CLAMP(scenario->duration / 50, LEAST_BACKLOG, LONG_SPELL / 2));
}

/* A long batch holds commits up too, so it takes longer to call a stall where nothing has failed. */
bool keeping_up_commits_stall(const Scenario *scenario, const RunResult *result)
{
    const double *metrics = result->metrics;
    const bool troubled = result->unowned_at_end > 0 || metrics[METRIC_COMMIT_FAILURES] > 0 ||
                          metrics[METRIC_POLL_TIMEOUTS] > 0 || metrics[METRIC_SESSION_EXPIRIES] > 0;
    Micros limit = MAX((scenario->duration - scenario->warmup) / (troubled ? 4 : 2), SECOND);
    if (!troubled)
        limit = MAX(limit, MIN(result->waiting.usual, scenario->duration - scenario->warmup));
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

static double load_over(const Scenario *scenario, int consumer, const int *partitions, int count, Micros span)
{
    double records = 0;
    for (int i = 0; i < count; i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, partitions[i]);
        const Traffic *traffic = &topic->traffic;
        records +=
            (traffic_mass(traffic, scenario->duration) - traffic_mass(traffic, scenario->duration - span)) *
            traffic_share(traffic, partitions[i] - topic->first_partition, traffic_most_partitions(traffic));
    }
    return records * time_per_record_us(final_spec(scenario, consumer)) / (double)span;
}

/* A rate that has only just risen counts once it has left a backlog. */
double keeping_up_load(const Scenario *scenario, const RunResult *result, int consumer, const int *partitions,
                       int count)
{
    const Micros span = MAX(scenario->duration / WINDOWS, 1);
    const double load = load_over(scenario, consumer, partitions, count, span);
    return result->waiting.in_backlog >= LEAST_BACKLOG
               ? fmax(load, load_over(scenario, consumer, partitions, count, MIN(span, LONG_SPELL)))
               : load;
}

/* At exactly full load, only even arrivals leave the queue bounded. */
static double most_load(const Scenario *scenario, const PartitionList *held)
{
    for (int i = 0; i < held->count; i++)
        if (!scenario_topic_of(scenario, held->ids[i])->traffic.even)
            return 1 - 1e-9;
    return 1 + 1e-9;
}

/* A slight overload hides in the noise of a short run, or behind a backlog that others are draining, so it is
 * worked out and not observed. */
Overload keeping_up_find_overload(const Scenario *scenario, const RunResult *result)
{
    Overload worst = {TRACE_NOBODY, 0};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = result->final_assignment->pdata[consumer];
        if (held == NULL || scenario_process_of(scenario, consumer)->entry->autoscale != NULL)
            continue;
        const double load = keeping_up_load(scenario, result, consumer, held->ids, held->count);
        if (load > worst.load && load > most_load(scenario, held))
            worst = (Overload){consumer, load};
    }
    return worst;
}

bool keeping_up_lag_grows(const Scenario *scenario, const RunResult *result)
{
    return keeping_up_find_overload(scenario, result).consumer != TRACE_NOBODY ||
           troughs_rise(scenario, result);
}
