/* A rough count of a run's steps, made before it starts. */
#include "run/cost.h"

#include "engine/failure.h"
#include "model/app/loop.h"
#include "model/client/skip.h"
#include "run/run.h"
#include "scenario/in_force.h"

#include <math.h>

#define LIMIT_STEPS 1e10 /* of about 0.2 microseconds each */

/* A client whose session the broker refuses fails at every start, unless it retries the join. */
static void add_crash_loop(Cost *cost, const Scenario *scenario, const ConsumerSpec *spec, double count)
{
    const BrokerSettings *broker = &scenario->cluster.settings;
    const Micros session = spec->settings.session_timeout;
    const bool is_refused = spec->settings.group_protocol == PROTOCOL_CLASSIC &&
                            (session < broker->min_session_timeout || session > broker->max_session_timeout);
    if (is_refused && spec->framework.kind == FRAMEWORK_SPRING)
        cost_add(cost, 10 * count * cost_times(scenario, (double)spec->settings.retry_backoff),
                 "joins that are refused");
    else if (is_refused && !spec->behaviour.retries_refused_join && spec->restart_after != NEVER)
        cost_add(cost,
                 20 * count *
                     cost_times(scenario, (double)(spec->restart_after + 6 * scenario->cluster.latency)),
                 "restarts after a refused join");
}

/* What a heartbeat, an auto-commit or an empty fetch costs, as a share of a played one. A member that rests
 * may still have to work each out. The margins here are wider than those by which it decides to rest. */
static double quiet_share(const Scenario *scenario, const ConsumerSpec *spec, bool plays_all)
{
    enum { LEFT_OUT_A_STEP = 16, TRIPS_IN_A_PERIOD = 8 };
    const ClientSettings *settings = &spec->settings;
    const Micros heartbeat = spec_heartbeat(scenario, spec);
    const Micros trip = 2 * scenario->cluster.latency + scenario_commit_write(scenario) + 20 * MILLISECOND;
    const Micros session = settings->group_protocol == PROTOCOL_CLASSIC
                               ? settings->session_timeout
                               : scenario->cluster.settings.consumer_session_timeout;
    const bool has_room =
        2 * heartbeat + SECOND < session && TRIPS_IN_A_PERIOD * trip < heartbeat &&
        (!settings->auto_commit || TRIPS_IN_A_PERIOD * trip < settings->auto_commit_interval);
    const bool acts_on_empty_polls =
        spec->loop->shape(spec).polls_while_working || spec->framework.kind != FRAMEWORK_NONE;
    return !plays_all && has_room && client_rests_as_a_rule(spec) && !acts_on_empty_polls
               ? 1.0 / LEFT_OUT_A_STEP
               : 1;
}

/* `members` has the size of each group, by which its work is shared out. */
static Cost cost_of_consumers(const Scenario *scenario, const EntrySpec *entry, const ConsumerSpec *spec,
                              const int *members, const EventDigest *events, bool exact)
{
    const ClientSettings *settings = &spec->settings;
    const double count = entry->replicas * entry->threads;
    Cost cost = {.largest_kind = ""};
    const double share =
        count / MAX(members[scenario_group_of(scenario, entry->spec, entry->first_consumer)], 1);
    const double partitions = share * spec_partitions(scenario, spec);
    const bool plays_all = exact || spec->loop->fast_forward == NULL || !client_fast_forwards(spec) ||
                           spec->dependency != NULL || spec->loop->shape(spec).is_always_played;
    const double quiet = quiet_share(scenario, spec, plays_all);
    cost_add(&cost, quiet * 2 * count * cost_times(scenario, (double)spec_heartbeat(scenario, spec)),
             "heartbeats");
    cost_add(&cost,
             2 * count *
                 cost_times(scenario, (double)MAX(settings->metadata_max_age, settings->retry_backoff)),
             "metadata refreshes");
    if (spec->behaviour.has_topic_refresh_interval && spec_topic_refresh(spec) > 0)
        cost_add(&cost, 2 * count * cost_times(scenario, (double)spec_topic_refresh(spec)),
                 "metadata refreshes");
    /* An interval of 0 stops librdkafka's timer, and makes the Java client commit in every poll. */
    if (settings->auto_commit &&
        (settings->auto_commit_interval > 0 || !spec->behaviour.auto_commits_outside_poll))
        cost_add(&cost,
                 quiet * (2 * count + partitions) *
                     cost_times(scenario, (double)settings->auto_commit_interval),
                 "automatic commits");
    add_crash_loop(&cost, scenario, spec, count);
    const Readers readers = {.scenario = scenario,
                             .entry = entry,
                             .spec = spec,
                             .shape = spec->loop->shape(spec),
                             .count = count,
                             .share = share,
                             .exact = exact,
                             .plays_all = plays_all,
                             .quiet_share = quiet,
                             .events = events};
    cost_add_polls(&cost, &readers);
    cost_add_retries(&cost, &readers);
    cost_add_framework(&cost, &readers);
    return cost;
}

/* Each pod that comes or goes may make every consumer of the entry join again. */
static void add_pod_changes(Cost *cost, const Scenario *scenario, const EntrySpec *entry)
{
    const double rebalance = 20.0 * entry->replicas * entry->threads;
    const double most_rebalances = cost_times(scenario, (double)spec_heartbeat(scenario, entry->spec));
    double changes = 0;
    for (int i = 0; i < scenario->event_count && entry->has_changing_pods; i++)
        if (scenario->events[i].kind == EVENT_DEPLOY &&
            scenario->events[i].first_consumer == entry->first_consumer)
            changes += 2 * entry->replicas;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (entry->faults[kind].every > 0)
            changes += entry->replicas * cost_times(scenario, (double)entry->faults[kind].every);
    cost_add(cost, changes + rebalance * fmin(changes, most_rebalances), "deploys and random faults");
    if (entry->autoscale != NULL)
        cost_add(cost,
                 scenario->group_partition_count *
                     cost_times(scenario, (double)MIN(entry->autoscale->period, entry->autoscale->polling)),
                 "the autoscaler's readings");
}

static Cost cost_of_run(const Scenario *scenario, bool exact)
{
    g_autofree int *members = g_new0(int, (size_t)scenario->group_count);
    const EntrySpec *entries_end = scenario->entries + scenario->entry_count;
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++)
        for (int i = 0; i < entry->consumer_count; i++)
            members[scenario_group_of(scenario, entry->spec, entry->first_consumer + i)] +=
                !scenario_process_of(scenario, entry->first_consumer + i)->is_spare;
    g_auto(EventDigest) events = {0};
    event_digest_init(&events, scenario);
    /* An entry counts with the dearest of the settings that it ever has. */
    g_autofree Cost *dearest = g_new0(Cost, (size_t)scenario->entry_count);
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++)
        dearest[entry - scenario->entries] =
            cost_of_consumers(scenario, entry, entry->spec, members, &events, exact);
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
        Cost own = cost_of_consumers(scenario, entry, event->spec, members, &events, exact);
        own.steps *= (double)event->consumer_count / entry->consumer_count *
                     fmax(1 - (double)event->at / (double)scenario->duration, 0);
        if (own.steps > dearest[entry - scenario->entries].steps)
            dearest[entry - scenario->entries] = own;
    }
    Cost cost = {.largest_kind = ""};
    for (int i = 0; i < scenario->entry_count; i++) {
        cost_add(&cost, dearest[i].steps, dearest[i].largest_kind);
        add_pod_changes(&cost, scenario, &scenario->entries[i]);
    }
    return cost;
}

double run_estimate_steps(const Scenario *scenario, bool exact)
{
    return cost_of_run(scenario, exact).steps;
}

bool run_check_cost(const Scenario *scenario, bool exact, GError **error)
{
    const Cost cost = cost_of_run(scenario, exact);
    return cost.steps <= LIMIT_STEPS || refuse(error,
                                               "the run would take about %.2g steps, mostly %s; the limit is "
                                               "%.0g, about half an hour. Shorten \"duration\"",
                                               cost.steps, cost.largest_kind, LIMIT_STEPS);
}
