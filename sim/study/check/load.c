#include "study/check/load.h"

#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/check/even_share.h"
#include "study/drills/sizes.h"

/* A record's part of batch_cost, in a full batch. */
static double batch_part_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    if (spec_polls_while_working(spec))
        return 0;
    return spec->batch_cost.mean_us / (double)estimate_full_batch(scenario, spec);
}

static int handlers_at_work(const DrillRun *flood, int consumer)
{
    const int held = partition_list_count(flood->result->final_assignment->pdata[consumer]);
    return held > 0 ? estimate_handlers(scenario_process_of(flood->scenario, consumer)->entry->spec, held)
                    : 0;
}

/* What polls, fetches and commits add to each record. It searches for the time at which the speeds of the
 * consumers that hold partitions add up to the speed that the flood showed. `own_us` goes by entry. */
static double overhead_us(const DrillRun *flood, const double *own_us)
{
    const Scenario *scenario = flood->scenario;
    const GArray *series = flood->result->series;
    const SeriesPoint *last = &g_array_index(series, SeriesPoint, series->len - 1);
    const SeriesPoint *first = (const SeriesPoint *)(void *)series->data;
    while (first < last - 1 && first->at < scenario->warmup)
        first++;
    const double length_us = (double)(last->at - first->at);
    double low = 0;
    double high = length_us;
    while (high - low > 1e-3 * high && high > 1e-3) {
        const double middle = (low + high) / 2;
        double records = 0;
        for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
            records += handlers_at_work(flood, consumer) * length_us /
                       (own_us[drill_run_entry_of(flood, consumer)] + middle);
        *(records > (double)(last->processed - first->processed) ? &low : &high) = middle;
    }
    return low;
}

/* The records a second that these partitions give the consumer's busiest handler. Without any traffic, each
 * partition stands for a record a second. With `by_work` each record counts as many as it costs of the mean.
 */
static double rate_of(const Scenario *scenario, int consumer, const PartitionList *held, bool has_traffic,
                      bool by_work)
{
    const ConsumerSpec *spec = scenario_process_of(scenario, consumer)->entry->spec;
    double rate = 0;
    double hottest = 0;
    for (int i = 0; i < partition_list_count(held); i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, held->ids[i]);
        const double own =
            !has_traffic
                ? 1
                : topic->traffic.rate * traffic_share(&topic->traffic, held->ids[i] - topic->first_partition,
                                                      traffic_most_partitions(&topic->traffic));
        const double factor =
            by_work ? estimate_topic_factor(spec, scenario->topic_of_partition[held->ids[i]]) : 1;
        rate += own * factor;
        hottest = fmax(hottest, own * factor);
    }
    return estimate_handler_rate(spec, rate, hottest);
}

/* Notes the partitions and the rate of the busiest consumer of each entry. Where members are expelled at
 * rest, the last assignment is an accident, and an even one stands in for it. `factors` gets, by entry, how
 * many times the mean that consumer's records cost.
 */
static void find_busiest(const CheckedService *service, bool has_traffic, double *factors)
{
    const Scenario *scenario = service->rest->scenario;
    if (has_traffic && drill_run_expulsions(service->rest) > 0) {
        for (int i = 0; i < scenario->entry_count; i++) {
            if (scenario->entries[i].start >= scenario->duration)
                continue;
            const PartitionShare even = even_share(scenario, &scenario->entries[i]);
            service->loads[i] = (EntryLoad){
                .partitions = even.partitions,
                .rate = even.rate / estimate_handlers(scenario->entries[i].spec, even.partitions)};
            factors[i] = even.rate > 0 ? even.work / even.rate : 1;
        }
        return;
    }
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = service->rest->result->final_assignment->pdata[consumer];
        EntryLoad *busiest = &service->loads[drill_run_entry_of(service->rest, consumer)];
        const double rate = rate_of(scenario, consumer, held, has_traffic, false);
        const double work = rate_of(scenario, consumer, held, has_traffic, true);
        double *factor = &factors[busiest - service->loads];
        if (work > busiest->rate * *factor) {
            *busiest = (EntryLoad){.partitions = held->count, .rate = rate};
            *factor = work / rate;
        }
    }
}

/* A flood shows how fast consumers go at full batches. As traffic grows, the one that is busiest at rest is
 * the first to reach that speed. */
static Capacity measure_capacity(const CheckedService *service)
{
    Capacity capacity = {.highest_rate = (double)NAN};
    if (!drill_was_run(service->rest))
        return capacity;
    const Scenario *scenario = service->rest->scenario;
    for (int i = 0; i < scenario->topic_count; i++)
        capacity.rate += scenario->topics[i].traffic.rate;
    g_autofree double *own_us = g_new0(double, (size_t)scenario->entry_count);
    for (int i = 0; i < scenario->entry_count; i++)
        own_us[i] = estimate_record_time_us(scenario->entries[i].spec) +
                    batch_part_us(scenario, scenario->entries[i].spec);
    g_autoptr(DrillRun) flood = service_probe(service, DRILL_FLOOD, 0);
    const bool is_measured =
        drill_was_run(flood) && drill_run_expulsions(flood) == 0 && flood->result->unowned_at_end == 0;
    const double overhead = is_measured ? overhead_us(flood, own_us) : 0;
    g_autofree double *factors = g_new(double, (size_t)scenario->entry_count);
    for (int i = 0; i < scenario->entry_count; i++)
        factors[i] = 1;
    find_busiest(service, capacity.rate > 0, factors);
    for (int i = 0; i < scenario->entry_count; i++) {
        EntryLoad *busiest = &service->loads[i];
        own_us[i] += (factors[i] - 1) * estimate_record_time_us(scenario->entries[i].spec);
        busiest->load = busiest->rate * (own_us[i] + overhead) / (double)SECOND;
        busiest->work_load =
            busiest->rate * factors[i] * estimate_record_time_us(scenario->entries[i].spec) / (double)SECOND;
        busiest->batch_load = busiest->rate * own_us[i] / (double)SECOND - busiest->work_load;
        capacity.load = fmax(capacity.load, busiest->load);
        if (capacity.rate == 0)
            *busiest = (EntryLoad){0};
    }
    if (is_measured && capacity.load > 0)
        capacity.highest_rate =
            (capacity.rate > 0 ? capacity.rate : scenario->partition_count) / capacity.load;
    for (int i = 0; i < scenario->dependency_count && capacity.rate > 0 && is_measured; i++)
        capacity.highest_rate =
            fmin(capacity.highest_rate, capacity.rate / dependency_load(service->calm, i));
    capacity.is_unstable = drill_was_run(flood) && drill_run_expulsions(flood) > 0;
    if (capacity.rate == 0)
        capacity.load = 0;
    return capacity;
}

Capacity service_capacity(CheckedService *service)
{
    const int shortfalls = service->options.budget->shortfalls;
    if (!service->is_measured[DRILL_FLOOD])
        service->capacity = measure_capacity(service);
    service->is_measured[DRILL_FLOOD] = true;
    service->lacks_margins |= service->options.budget->shortfalls > shortfalls;
    return service->capacity;
}

const EntryLoad *service_loads(CheckedService *service)
{
    service_capacity(service);
    return service->loads;
}

/* The entries of one group share its records out, so each topic counts once for each group. */
double dependency_load(const Scenario *calm, int dependency)
{
    g_autofree double *loads = g_new0(double, (size_t)calm->group_partition_count);
    double total = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(calm, &entry);) {
        const ConsumerSpec *spec = entry->spec;
        const int group = scenario_group_of(calm, spec, entry->first_consumer);
        for (int i = 0; i < spec->topics.count && spec->dependency == &calm->dependencies[dependency]; i++) {
            const TopicSpec *topic = &calm->topics[spec->topics.topics[i]];
            double *load = &loads[scenario_group_partition(calm, group, topic->first_partition)];
            const double more = fmax(estimate_dependency_load(spec, topic->traffic.rate) - *load, 0);
            *load += more;
            total += more;
        }
    }
    return total;
}

double mean_partition_rate(const Scenario *calm, int topic)
{
    return calm->topics[topic].traffic.rate / traffic_most_partitions(&calm->topics[topic].traffic);
}

FinalLoad final_load(const CheckedService *service, const DrillRun *run)
{
    const Scenario *scenario = run->scenario;
    const GPtrArray *assignment = run->result->final_assignment;
    FinalLoad busiest = {0};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = assignment->pdata[consumer];
        const ConsumerSpec *spec = scenario_process_of(scenario, consumer)->entry->spec;
        double rate = 0;
        double weighted = 0;
        for (int i = 0; i < partition_list_count(held); i++) {
            const int topic = scenario->topic_of_partition[held->ids[i]];
            rate += mean_partition_rate(service->calm, topic);
            weighted += mean_partition_rate(service->calm, topic) * estimate_topic_factor(spec, topic);
        }
        const double load =
            estimate_load(spec, weighted / estimate_handlers(spec, partition_list_count(held)));
        if (load > busiest.load)
            busiest = (FinalLoad){consumer, rate, load};
    }
    return busiest;
}
