/* A rough count of a run's steps, made before it starts. */
#include "engine/failure.h"
#include "run/run.h"
#include "scenario/in_force.h"

#include <math.h>

#define LIMIT_STEPS 1e10 /* of about 0.2 microseconds each */
#define HIGHEST_SKIPPED_LOAD 0.97
#define PLAYED_AT_A_TURN (100 * MILLISECOND)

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

static double records_of(const Scenario *scenario, const Traffic *traffic)
{
    return traffic_mass(traffic, scenario->duration) + (double)traffic->backlog;
}

/* The share of a topic's records that come faster than they are processed. `load` is the mean, and one
 * consumer can process `reach` records a second. */
static double share_behind(const Scenario *scenario, const Traffic *traffic, double load, double reach)
{
    const double mass = traffic_mass(traffic, scenario->duration);
    const double mean_rate = mass / micros_to_seconds(scenario->duration);
    if (load > HIGHEST_SKIPPED_LOAD || mass <= 0)
        return load > HIGHEST_SKIPPED_LOAD;
    const double hottest = traffic_is_weighted(traffic) ? traffic_greatest_share(traffic) : 0;
    if (hottest * mean_rate > HIGHEST_SKIPPED_LOAD * reach)
        return hottest;
    if (!traffic_varies(traffic) || load <= 0)
        return 0;
    return curve_above(&traffic->curve, HIGHEST_SKIPPED_LOAD * mean_rate / load).mass / mass;
}

/* Each turn of a curve may end a skip and have some polls played. While it is at 0, all fetches are. */
static void add_curve(Cost *cost, const Scenario *scenario, const Traffic *traffic, double count,
                      double records, double fetch_us)
{
    const double turning =
        fmin(1, traffic->curve.count * (double)PLAYED_AT_A_TURN / (double)scenario->duration);
    const double idle = 1 - (double)curve_above(&traffic->curve, 0).length / (double)scenario->duration;
    add(cost, 20 * count * traffic->curve.count + 2 * records * turning, "the turns of a traffic curve");
    add(cost, count * idle * times(scenario, fetch_us), "empty fetches");
}

static void add_records(Cost *cost, const Scenario *scenario, const ConsumerSpec *spec, double count,
                        double share, bool exact)
{
    const ClientSettings *settings = &spec->settings;
    const double fetch_us = (double)(settings->fetch_max_wait + 2 * scenario->cluster.latency);
    const double reach = MAX(spec->workers, 1) * (double)SECOND / fmax(spec->work.ordinary.mean_us, 1e-3);
    const double capacity = count * reach * micros_to_seconds(scenario->duration);
    double records = 0;
    for (int i = 0; i < spec->topics.count; i++)
        records += share * records_of(scenario, &scenario->topics[spec->topics.topics[i]].traffic);
    const bool plays_all = exact || !isfinite(spec->work.ordinary.variance_us2);
    const double processed = fmin(records, capacity);
    double behind = 0;
    double fetches = 0;
    for (int i = 0; i < spec->topics.count && records > 0; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        const double own = share * records_of(scenario, &topic->traffic) * processed / records;
        const double late = own * share_behind(scenario, &topic->traffic, records / capacity, reach);
        behind += late;
        fetches += late / fmax(1, (double)settings->partition_fetch_bytes / (double)topic->record_bytes);
        if (traffic_varies(&topic->traffic) && !exact)
            add_curve(cost, scenario, &topic->traffic, count, own, fetch_us);
    }
    add(cost,
        2 * (plays_all           ? processed
             : spec->workers > 0 ? behind
                                 : 0),
        exact ? "records, which --exact plays one by one" : "records, which cannot be fast-forwarded here");
    if (!plays_all)
        add(cost, 20 * processed * spec->work.slow_share + 10 * fetches, "slow records and full fetches");
    if (exact || records == 0)
        add(cost, fmin(count, share * spec_partitions(scenario, spec)) * times(scenario, fetch_us),
            "empty fetches");
}

/* `members` has the size of each group, by which its work is shared out. */
static Cost cost_of_consumers(const Scenario *scenario, const EntrySpec *entry, const ConsumerSpec *spec,
                              const int *members, bool exact)
{
    const ClientSettings *settings = &spec->settings;
    const double count = entry->replicas * entry->threads;
    const double share = count / members[scenario_group_of(scenario, entry->spec, entry->first_consumer)];
    Cost cost = {.largest_kind = ""};
    const double partitions = share * spec_partitions(scenario, spec);
    add(&cost, 2 * count * times(scenario, (double)spec_heartbeat(scenario, spec)), "heartbeats");
    add(&cost, 2 * count * times(scenario, (double)MAX(settings->metadata_max_age, settings->retry_backoff)),
        "metadata refreshes");
    if (spec->behaviour.has_topic_refresh_interval && spec_topic_refresh(spec) > 0)
        add(&cost, 2 * count * times(scenario, (double)spec_topic_refresh(spec)), "metadata refreshes");
    /* An interval of 0 stops librdkafka's timer, and makes the Java client commit in every poll. */
    if (settings->auto_commit &&
        (settings->auto_commit_interval > 0 || !spec->behaviour.auto_commits_outside_poll))
        add(&cost, (2 * count + partitions) * times(scenario, (double)settings->auto_commit_interval),
            "automatic commits");
    for (int i = 0; i < spec->gc_count; i++)
        add(&cost, 20 * count * times(scenario, spec->gc[i].every.mean_us + spec->gc[i].pause.mean_us),
            "GC pauses");
    add_records(&cost, scenario, spec, count, share, exact);
    return cost;
}

/* Each pod that comes or goes may make every consumer of the entry join again. */
static void add_pod_changes(Cost *cost, const Scenario *scenario, const EntrySpec *entry)
{
    const double rebalance = 20.0 * entry->replicas * entry->threads;
    const double most_rebalances = times(scenario, (double)spec_heartbeat(scenario, entry->spec));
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
    /* An entry counts with the dearest of the settings that it ever has. */
    g_autofree Cost *dearest = g_new0(Cost, (size_t)scenario->entry_count);
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++)
        dearest[entry - scenario->entries] = cost_of_consumers(scenario, entry, entry->spec, members, exact);
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
        Cost own = cost_of_consumers(scenario, entry, event->spec, members, exact);
        own.steps *= (double)event->consumer_count / entry->consumer_count *
                     fmax(1 - (double)event->at / (double)scenario->duration, 0);
        if (own.steps > dearest[entry - scenario->entries].steps)
            dearest[entry - scenario->entries] = own;
    }
    Cost cost = {.largest_kind = ""};
    for (int i = 0; i < scenario->entry_count; i++) {
        add(&cost, dearest[i].steps, dearest[i].largest_kind);
        add_pod_changes(&cost, scenario, &scenario->entries[i]);
    }
    return cost.steps <= LIMIT_STEPS || refuse(error,
                                               "the run would take about %.2g steps, mostly %s; the limit is "
                                               "%.0g, about half an hour. Shorten \"duration\"",
                                               cost.steps, cost.largest_kind, LIMIT_STEPS);
}
