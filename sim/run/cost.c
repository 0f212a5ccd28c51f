/* A rough count of a run's steps, made before it starts. */
#include "engine/failure.h"
#include "run/run.h"

#include <math.h>

#define LIMIT_STEPS 1e10 /* of about 0.2 microseconds each */

typedef struct Cost {
    double steps;
    double largest;
    const char *largest_kind;
} Cost;

static void add(Cost *cost, double steps, const char *kind)
{
    cost->steps += steps;
    if (steps > cost->largest)
        *cost = (Cost){cost->steps, steps, kind};
}

static double times(const Scenario *scenario, double interval_us)
{
    return (double)scenario->duration / fmax(interval_us, (double)MILLISECOND);
}

/* `share` is the part of its group's work that falls to these consumers. */
static void add_consumers(Cost *cost, const Scenario *scenario, const ConsumerSpec *spec, double count,
                          double share, bool exact)
{
    const ClientSettings *settings = &spec->settings;
    double records = 0;
    double partitions = 0;
    double fetches = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        const double written =
            share * (traffic_mass(&topic->traffic, scenario->duration) + (double)topic->traffic.backlog);
        records += written;
        partitions += share * traffic_most_partitions(&topic->traffic);
        fetches += written / fmax(1, (double)settings->partition_fetch_bytes / (double)topic->record_bytes);
    }
    add(cost, 2 * count * times(scenario, (double)settings->heartbeat_interval), "heartbeats");
    add(cost, 2 * count * times(scenario, (double)MAX(settings->metadata_max_age, settings->retry_backoff)),
        "metadata refreshes");
    if (settings->auto_commit)
        add(cost, (2 * count + partitions) * times(scenario, (double)settings->auto_commit_interval),
            "automatic commits");
    for (int i = 0; i < spec->gc_count; i++)
        add(cost, 20 * count * times(scenario, spec->gc[i].every.mean_us + spec->gc[i].pause.mean_us),
            "GC pauses");

    const double capacity =
        count * MAX(spec->workers, 1) * (double)scenario->duration / fmax(spec->work.ordinary.mean_us, 1e-3);
    const double processed = fmin(records, capacity);
    const bool behind = records > 0.97 * capacity;
    if (exact || !isfinite(spec->work.ordinary.variance_us2) || (behind && spec->workers > 0))
        add(cost, 2 * processed,
            exact ? "records, which --exact plays one by one"
                  : "records, which cannot be fast-forwarded here");
    else
        add(cost, 20 * processed * spec->work.slow_share + (behind ? 10 * fetches * processed / records : 0),
            "slow records and full fetches");
    if (exact || records == 0)
        add(cost,
            fmin(count, partitions) *
                times(scenario, (double)(settings->fetch_max_wait + 2 * scenario->cluster.latency)),
            "empty fetches");
}

/* Each pod that comes or goes may make every consumer of the entry join again. */
static void add_pod_changes(Cost *cost, const Scenario *scenario, const EntrySpec *entry)
{
    const double rebalance = 20.0 * entry->replicas * entry->threads;
    const double most_rebalances = times(scenario, (double)entry->spec->settings.heartbeat_interval);
    double changes = 0;
    for (int i = 0; i < scenario->event_count && entry->has_changing_pods; i++)
        if (scenario->events[i].kind == EVENT_DEPLOY &&
            scenario->events[i].first_consumer == entry->first_consumer)
            changes += 2 * entry->replicas;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (entry->faults[kind].every > 0)
            changes += entry->replicas * times(scenario, (double)entry->faults[kind].every);
    add(cost, changes + rebalance * fmin(changes, most_rebalances), "deploys and random faults");
    if (entry->autoscale != NULL)
        add(cost,
            scenario->lane_count *
                times(scenario, (double)MIN(entry->autoscale->period, entry->autoscale->polling)),
            "the autoscaler's readings");
}

bool run_check_cost(const Scenario *scenario, bool exact, GError **error)
{
    g_autofree int *members = g_new0(int, (size_t)scenario->group_count);
    const EntrySpec *entries_end = scenario->entries + scenario->entry_count;
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++)
        for (int i = 0; i < entry->consumer_count; i++)
            members[scenario_group_of(scenario, entry->spec, entry->first_consumer + i)] +=
                !scenario_process_of(scenario, entry->first_consumer + i)->is_spare;
    Cost cost = {.largest_kind = ""};
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++) {
        const double consumers = entry->replicas * entry->threads;
        const double share =
            consumers / members[scenario_group_of(scenario, entry->spec, entry->first_consumer)];
        add_consumers(&cost, scenario, entry->spec, consumers, share, exact);
        add_pod_changes(&cost, scenario, entry);
    }
    return cost.steps <= LIMIT_STEPS || refuse(error,
                                               "the run would take about %.2g steps, mostly %s; the limit is "
                                               "%.0g, about half an hour. Shorten \"duration\"",
                                               cost.steps, cost.largest_kind, LIMIT_STEPS);
}
