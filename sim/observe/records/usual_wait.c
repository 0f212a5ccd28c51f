#include "observe/records/usual_wait.h"

#include "scenario/work_estimate.h"

#include <math.h>

enum {
    TAIL_MEANS = 8,    /* an exponential tail passes this many times its mean once in 3,000 */
    USUAL_BATCHES = 3, /* a record waits for the batch in hand and for its own, with one to spare */
};

/* Beyond this load a queue is itself the trouble, and no longer excuses a wait. */
#define MOST_USUAL_LOAD 0.8

/* Even a lightly loaded consumer sometimes gets a few records at once. */
#define LEAST_USUAL_QUEUE 0.75

static int group_of(const Scenario *scenario, const EntrySpec *entry)
{
    return scenario_group_of(scenario, entry->spec, entry->first_consumer);
}

static int first_group_partition(const Scenario *scenario, const EntrySpec *entry, int topic)
{
    return scenario_group_partition(scenario, group_of(scenario, entry),
                                    scenario->topics[topic].first_partition);
}

/* The load of the entry's busiest consumer at the run's mean rates. `readers` counts the consumers of each
 * topic, at its first group partition. */
static double load_of(const Scenario *scenario, const EntrySpec *entry, const int *readers)
{
    double records = 0;
    double most = 0;
    for (int i = 0; i < entry->spec->topics.count; i++) {
        const int topic = entry->spec->topics.topics[i];
        const Traffic *traffic = &scenario->topics[topic].traffic;
        const double partitions = traffic_most_partitions(traffic);
        const double share =
            ceil(partitions / MAX(readers[first_group_partition(scenario, entry, topic)], 1)) / partitions;
        const double weighted =
            traffic_mass(traffic, scenario->duration) * estimate_topic_factor(entry->spec, topic);
        records += weighted * share;
        most = fmax(most, weighted / partitions);
    }
    return estimate_handler_rate(entry->spec, records, most) * estimate_record_time_us(entry->spec) /
           (double)scenario->duration;
}

/* The mean wait in the queue is Pollaczek and Khinchine's, with a spread of at most an exponential's. A
 * record that is slower than that allows is rare, and worth telling. */
static Micros wait_of(const ConsumerSpec *spec, double any_load, Micros duration)
{
    const double load = fmin(any_load, MOST_USUAL_LOAD);
    const Distribution *work = &spec->work.ordinary;
    const double spread =
        work->mean_us > 0 ? fmin(work->variance_us2 / (work->mean_us * work->mean_us), 1) : 0;
    const double own_us =
        estimate_record_work_us(spec) * estimate_slowest_factor(spec) * (1 + (TAIL_MEANS - 1) * sqrt(spread));
    const double queue_us = TAIL_MEANS * estimate_record_time_us(spec) * (1 + spread) / 2 *
                            fmax(load / (1 - load), LEAST_USUAL_QUEUE);
    /* A run cannot tell a queue that takes a good part of it from a backlog. */
    const double told_us = fmin(queue_us, (double)duration / 8);
    const Micros fetch_wait = spec->settings.fetch_min_bytes > 1 ? spec->settings.fetch_max_wait : 0;
    const double between_polls_us =
        (double)spec->framework.spring.idle_between_polls + spec->framework.connect.on_commit.mean_us;
    return micros_round(own_us + told_us + 2 * between_polls_us +
                        USUAL_BATCHES * (spec->batch_cost.mean_us / (1 - load) + (double)fetch_wait));
}

UsualWait *usual_waits_new(const Scenario *scenario)
{
    UsualWait *waits = g_new0(UsualWait, (size_t)scenario->group_partition_count);
    g_autofree int *readers = g_new0(int, (size_t)scenario->group_partition_count);
    const EntrySpec *entries_end = scenario->entries + scenario->entry_count;
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++)
        for (int i = 0; i < entry->spec->topics.count; i++)
            readers[first_group_partition(scenario, entry, entry->spec->topics.topics[i])] +=
                entry->count * entry->threads;
    /* An entry whose group.id holds {name} has consumers in many groups, and each group gets its wait. */
    for (const EntrySpec *entry = scenario->entries; entry < entries_end; entry++) {
        const UsualWait usual = {wait_of(entry->spec, load_of(scenario, entry, readers), scenario->duration),
                                 estimate_record_time_us(entry->spec)};
        for (int n = 0, last_group = -1; n < entry->consumer_count; n++) {
            const int group = scenario_group_of(scenario, entry->spec, entry->first_consumer + n);
            for (int i = 0; group != last_group && i < entry->spec->topics.count; i++) {
                UsualWait *first = &waits[scenario_group_partition(
                    scenario, group, scenario->topics[entry->spec->topics.topics[i]].first_partition)];
                *first = usual.wait >= first->wait ? usual : *first;
            }
            last_group = group;
        }
    }
    for (int group = 0; group < scenario->group_count; group++) {
        const TopicSet *topics = &scenario->groups[group].topics;
        for (int i = 0; i < topics->count; i++) {
            const TopicSpec *topic = &scenario->topics[topics->topics[i]];
            UsualWait *first = &waits[scenario_group_partition(scenario, group, topic->first_partition)];
            for (int n = 1; n < traffic_most_partitions(&topic->traffic); n++)
                first[n] = *first;
        }
    }
    return waits;
}
