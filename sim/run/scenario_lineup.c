#include "run/scenario_lineup.h"

/* An entry without a shutdown timeout gets one if an event gives it a framework. */
static Micros first_shutdown_timeout(const Scenario *scenario, const EntrySpec *entry)
{
    for (int i = 0; i < scenario->event_count && entry->shutdown_timeout == NEVER; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->has_own_spec && event->spec->framework.has_usual_shutdown &&
            scenario_process_of(scenario, event->first_consumer)->entry == entry)
            return framework_facts(event->spec->framework.kind)->shutdown_timeout;
    }
    return entry->shutdown_timeout;
}

static void enrol_entry(Lineup *lineup, const Scenario *scenario, const EntrySpec *entry)
{
    lineup_add_entry(lineup,
                     (LineupEntry){.name = entry->name,
                                   .pods = entry->count,
                                   .is_dormant = entry->start == NEVER,
                                   .is_autoscaled = entry->autoscale != NULL,
                                   .tolerance = entry->autoscale != NULL ? entry->autoscale->tolerance : 0,
                                   .shutdown_timeout = first_shutdown_timeout(scenario, entry),
                                   .topic_count = entry->spec->topics.count,
                                   .blocks_event_loop = entry->spec->handler_blocks,
                                   .commits_async = entry->spec->commit == COMMIT_ASYNC,
                                   .outlives_refused_join = entry->spec->framework.kind == FRAMEWORK_SPRING,
                                   .rejoins_without_poll = !entry->spec->rebalance_callback});
    for (int i = 0; i < entry->consumer_count / entry->threads; i++) {
        const ProcessSpec *process = &scenario->processes[entry->first_process + i];
        g_assert(process->first_consumer == lineup->consumer_count);
        lineup_add_process(lineup, process->name, process->is_spare);
        for (int thread = 0; thread < entry->threads; thread++)
            lineup_add_consumer(lineup, scenario->consumers[process->first_consumer + thread].name);
    }
}

static Release client_of_sole_family(const Scenario *scenario)
{
    const Release first = scenario->entries[0].spec->release;
    bool is_sole = true;
    for (int i = 0; i < scenario->entry_count; i++)
        is_sole &= scenario->entries[i].spec->release.family == first.family;
    for (int i = 0; i < scenario->event_count; i++)
        is_sole &=
            !scenario->events[i].has_own_spec || scenario->events[i].spec->release.family == first.family;
    return is_sole ? first : (Release){0};
}

Lineup *scenario_lineup(const Scenario *scenario)
{
    Lineup *lineup = lineup_new(scenario->name, scenario->duration);
    lineup->warmup = scenario->warmup;
    lineup->clock = scenario->clock;
    lineup->brokers = scenario->cluster.brokers;
    lineup->client = client_of_sole_family(scenario);
    for (int i = 0; i < scenario->event_count; i++)
        lineup->warmup_events += scenario->events[i].at < scenario->warmup &&
                                 (i == 0 || scenario->events[i].number != scenario->events[i - 1].number ||
                                  scenario->events[i].at != scenario->events[i - 1].at);
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count;
         topic++) {
        g_assert(topic->first_partition == lineup->partition_count);
        lineup_add_topic(lineup, topic->name, traffic_partitions_at(&topic->traffic, 0),
                         traffic_most_partitions(&topic->traffic));
        for (const BurstSpec *burst = scenario->bursts; burst != NULL; burst = burst->next)
            if (g_str_equal(burst->topic, topic->name))
                g_array_append_vals(
                    lineup->bursts,
                    &(LineupBurst){lineup->topic_count - 1, burst->at, burst->length, burst->every}, 1);
    }
    for (const GroupSpec *group = scenario->groups; group < scenario->groups + scenario->group_count;
         group++) {
        g_assert(group->first_group_partition == lineup->group_partition_count);
        lineup_add_group(lineup, group->name, group->topics);
    }
    for (int i = 0; i < scenario->dependency_count; i++) {
        const DependencySpec *spec = &scenario->dependencies[i];
        lineup_add_dependency(
            lineup, (LineupDependency){spec->name, spec->concurrency, micros_round(spec->takes.mean_us)});
    }
    for (int entry = 0; entry < scenario->entry_count; entry++)
        enrol_entry(lineup, scenario, &scenario->entries[entry]);
    return lineup;
}
