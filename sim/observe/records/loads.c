#include "observe/records/loads.h"

#include "observe/records/total_rate.h"
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

/* The load at the end is that of the last of this many parts of the run. */
enum { LOAD_PARTS = 8 };

const ConsumerSpec *loads_final_spec(const Scenario *scenario, int consumer)
{
    for (int i = scenario->event_count - 1; i >= 0; i--) {
        const EventSpec *event = &scenario->events[i];
        if ((event->kind == EVENT_START || event->kind == EVENT_DEPLOY) && !event->rollout.rolls_back &&
            consumer >= event->first_consumer && consumer < event->first_consumer + event->consumer_count)
            return event->spec;
    }
    return scenario_process_of(scenario, consumer)->entry->spec;
}

/* The records that these partitions are expected to get in the last `span` of the run. With the `spec` of
 * their consumer, it is those that its busiest handler gets, each weighted by its work. */
static double records_in_last(const Scenario *scenario, const ConsumerSpec *spec, const int *partitions,
                              int count, Micros span)
{
    double records = 0;
    double most = 0;
    for (int i = 0; i < count; i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, partitions[i]);
        const Traffic *traffic = &topic->traffic;
        const double own =
            (spec != NULL ? estimate_topic_factor(spec, scenario->topic_of_partition[partitions[i]]) : 1) *
            (traffic_mass(traffic, scenario->duration) - traffic_mass(traffic, scenario->duration - span)) *
            traffic_share(traffic, partitions[i] - topic->first_partition, traffic_most_partitions(traffic));
        records += own;
        most = fmax(most, own);
    }
    return spec != NULL ? estimate_handler_rate(spec, records, most) : records;
}

/* The share of the consumer's time that the records of these partitions need at the end of the run. A rate
 * that has only just risen counts once it has left a backlog. */
static double final_load(const Scenario *scenario, const Accounts *accounts, int consumer,
                         const int *partitions, int count)
{
    const ConsumerSpec *spec = loads_final_spec(scenario, consumer);
    const double record_us = estimate_record_time_us(spec);
    const Micros span = MAX(scenario->duration / LOAD_PARTS, 1);
    const Micros lately = MIN(span, LONG_SPELL);
    const double load = records_in_last(scenario, spec, partitions, count, span) * record_us / (double)span;
    if (accounts->wait_in_backlog < LEAST_BACKLOG)
        return load;
    return fmax(load,
                records_in_last(scenario, spec, partitions, count, lately) * record_us / (double)lately);
}

/* At exactly full load, only even arrivals leave the queue bounded. */
static double most_load(const Scenario *scenario, const PartitionList *held)
{
    for (int i = 0; i < held->count; i++)
        if (!scenario_topic_of(scenario, held->ids[i])->traffic.even)
            return 1 - 1e-9;
    return 1 + 1e-9;
}

/* A slight overload hides in the noise of a short run, or behind a backlog that others are draining, which is
 * why it is worked out. */
static Overload find_overload(const Scenario *scenario, const Ownership *ownership, const Accounts *accounts)
{
    Overload worst = {0};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = ownership->consumers[consumer].held;
        if (held->count == 0 || scenario_process_of(scenario, consumer)->entry->autoscale != NULL)
            continue;
        const double load = final_load(scenario, accounts, consumer, held->ids, held->count);
        if (load > worst.load && load > most_load(scenario, held))
            worst = (Overload){true, consumer, load};
    }
    return worst;
}

static HotPartition find_hot_partition(const Scenario *scenario, const Ownership *ownership,
                                       const Accounts *accounts)
{
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = ownership->consumers[consumer].held;
        for (int i = 0; i < held->count; i++) {
            const double load = final_load(scenario, accounts, consumer, &held->ids[i], 1);
            if (load > 1)
                return (HotPartition){true, held->ids[i], load};
        }
    }
    return (HotPartition){0};
}

/* A partition counts for the dependency of its last holder, since the run may end in a rebalance. */
static DependencyOverload find_dependency_overload(const Scenario *scenario, const Ownership *ownership)
{
    DependencyOverload worst = {0};
    if (scenario->dependency_count == 0)
        return worst;
    const Lineup *lineup = ownership->lineup;
    const Micros span = MAX(scenario->duration / LOAD_PARTS, 1);
    g_autofree double *loads = g_new0(double, (size_t)scenario->dependency_count);
    g_autofree const ConsumerSpec **specs = g_new0(const ConsumerSpec *, (size_t)scenario->consumer_count);
    for (int group = 0; group < lineup->group_count; group++) {
        const int first = lineup->groups[group].first_group_partition;
        for (int number = first; number < first + lineup->groups[group].group_partition_count; number++) {
            const int holder = ownership->group_partitions[number].last_holder;
            if (holder != TRACE_NOBODY && specs[holder] == NULL)
                specs[holder] = loads_final_spec(scenario, holder);
            if (holder == TRACE_NOBODY || specs[holder]->dependency == NULL)
                continue;
            const int partition = lineup_partition_of(lineup, group, number);
            const double rate =
                records_in_last(scenario, NULL, &partition, 1, span) / micros_to_seconds(span);
            loads[specs[holder]->dependency->number] += estimate_dependency_load(specs[holder], rate);
        }
    }
    for (int i = 0; i < scenario->dependency_count; i++)
        if (loads[i] > fmax(worst.load, 1 + 1e-9))
            worst = (DependencyOverload){true, i, loads[i]};
    return worst;
}

static void enter_member_rates(const Scenario *scenario, const Ownership *ownership, GroupResult *groups)
{
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const ConsumerHolding *holding = &ownership->consumers[consumer];
        GroupResult *group = &groups[holding->group];
        const double rate =
            records_in_last(scenario, NULL, holding->held->ids, holding->held->count, scenario->duration) /
            micros_to_seconds(scenario->duration);
        group->total_rate += rate;
        if (rate > group->busiest_rate) {
            group->busiest = consumer;
            group->busiest_rate = rate;
        }
    }
}

/* The rates are wanted only where no fault explains the spell. */
static void enter_traffic(const Scenario *scenario, Spell *spell)
{
    if (!spell->known)
        return;
    for (int topic = 0; topic < scenario->topic_count && spell->from == 0; topic++)
        spell->backlog += (double)scenario->topics[topic].traffic.backlog;
    if (!spell->cause.incident.known) {
        spell->rate_before = total_rate_mean(scenario, 0, spell->from);
        spell->peak_rate = total_rate_peak(scenario, spell->from, spell->until);
    }
}

static void enter_commit_settings(const Scenario *scenario, Accounts *accounts)
{
    for (int i = 0; i < scenario->entry_count; i++) {
        const ConsumerSpec *spec = scenario->entries[i].spec;
        accounts->auto_commit_interval = MAX(accounts->auto_commit_interval, spec_commit_interval(spec));
        if (spec->commit != COMMIT_AUTO)
            continue;
        const bool in_background = spec->behaviour.auto_commits_outside_poll;
        if (!accounts->early_commits.known && spec->settings.auto_offset_store &&
            (spec_polls_while_working(spec) || in_background))
            accounts->early_commits = (EarlyCommits){true, in_background, spec->release};
    }
}

void loads_enter(const Scenario *scenario, const Ownership *ownership, RunResult *result)
{
    Accounts *accounts = &result->accounts;
    accounts->overload = find_overload(scenario, ownership, accounts);
    accounts->dependency_overload = find_dependency_overload(scenario, ownership);
    if (accounts_show_growing_lag(accounts))
        accounts->hot_partition = find_hot_partition(scenario, ownership, accounts);
    enter_member_rates(scenario, ownership, result->groups);
    enter_traffic(scenario, &accounts->outages.worst);
    enter_traffic(scenario, &accounts->delays.worst);
    enter_traffic(scenario, &accounts->last_delay);
    enter_traffic(scenario, &accounts->unheld);
    enter_commit_settings(scenario, accounts);
    if (result->timeline != NULL)
        result->timeline->rates = total_rate_by_column(scenario, result->timeline);
}
