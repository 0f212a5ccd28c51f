#include "study/capacity/busiest.h"

#include "scenario/work_estimate.h"
#include "study/drills/sizes.h"
#include "study/runner.h"

#define CLEARLY_HOT 1.2

static double partition_load(const Scenario *at_peak, const ConsumerSpec *spec, int partition)
{
    const TopicSpec *topic = scenario_topic_of(at_peak, partition);
    const Traffic *traffic = &topic->traffic;
    return estimate_load(spec, traffic->rate * traffic_share(traffic, partition - topic->first_partition,
                                                             traffic_most_partitions(traffic))) *
           estimate_topic_factor(spec, at_peak->topic_of_partition[partition]);
}

Busiest busiest_in(const SizedService *service, const Scenario *empty, uint64_t seed, int among)
{
    g_autoptr(RunResult) result = runner_play(&(Runner){0}, empty, seed, (RunWatcher){0});
    Busiest busiest = {0};
    double most_of_a_pod = -1;
    for (const ProcessSpec *process = empty->processes; process < empty->processes + empty->process_count;
         process++) {
        const ConsumerSpec *spec = process->entry->spec;
        double of_pod = 0;
        for (int thread = 0; thread < process->entry->threads; thread++) {
            const PartitionList *held = result->final_assignment->pdata[process->first_consumer + thread];
            double load = 0;
            double hottest = 0;
            for (int i = 0; i < partition_list_count(held); i++) {
                const double own = partition_load(service->at_peak, spec, held->ids[i]);
                load += own;
                hottest = fmax(hottest, own);
            }
            busiest.load = fmax(busiest.load, estimate_handler_rate(spec, load, hottest));
            /* Where records cost nothing, the pod with the most partitions counts as the busiest. */
            of_pod += load + 1e-9 * partition_list_count(held);
        }
        if (among >= 0 && service->first_alike[process->entry - empty->entries] == among &&
            of_pod > most_of_a_pod) {
            most_of_a_pod = of_pod;
            busiest.pod = process->name;
        }
    }
    g_assert(among < 0 || busiest.pod != NULL);
    return busiest;
}

static void weigh_partitions(const Scenario *at_peak, const ConsumerSpec *spec, Undivided *work)
{
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &at_peak->topics[spec->topics.topics[i]];
        const double share = traffic_greatest_share(&topic->traffic);
        const double load = estimate_load(spec, topic->traffic.rate * share) *
                            estimate_topic_factor(spec, spec->topics.topics[i]);
        if (work->topic != NULL && load <= work->load)
            continue;
        work->topic = topic;
        work->load = load;
        work->share = share;
        work->is_hot = share * traffic_most_partitions(&topic->traffic) > CLEARLY_HOT;
    }
}

/* Entries that read one topic in one group share its records, so it counts once for them all. */
static void weigh_calls(const Scenario *at_peak, const DependencySpec *dependency, Undivided *work)
{
    g_autofree bool *is_counted = g_new0(bool, (size_t)at_peak->group_partition_count + 1);
    double load = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(at_peak, &entry);) {
        const ConsumerSpec *spec = entry->spec;
        for (int i = 0; i < spec->topics.count && spec->dependency == dependency; i++) {
            const TopicSpec *topic = &at_peak->topics[spec->topics.topics[i]];
            const int first = scenario_group_partition(
                at_peak, scenario_group_of(at_peak, spec, entry->first_consumer), topic->first_partition);
            load += is_counted[first] ? 0 : estimate_dependency_load(spec, topic->traffic.rate);
            is_counted[first] = true;
        }
    }
    if (load > work->dependency_load) {
        work->dependency = dependency;
        work->dependency_load = load;
    }
}

Undivided undivided_work(const SizedService *service)
{
    const Scenario *at_peak = service->at_peak;
    Undivided work = {.topic = NULL};
    for (const EntrySpec *entry = NULL; next_starting_entry(at_peak, &entry);)
        weigh_partitions(at_peak, entry->spec, &work);
    if (work.topic == NULL)
        work.topic = at_peak->topics;
    for (int i = 0; i < at_peak->dependency_count; i++)
        weigh_calls(at_peak, &at_peak->dependencies[i], &work);
    return work;
}
