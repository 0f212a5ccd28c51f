/* How far a service can be pushed. Its settings give each search a first guess, and simulation decides. */
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/check/bench.h"

#define LONGEST_TRIED HOUR
#define LEAST_SHARE_TRIED 1e-6 /* of the longest */
#define CLOSE_ENOUGH 1.025

static const Margin UNKNOWN = {(double)NAN, false};

typedef struct Search {
    const Bench *bench;
    DrillKind kind;
    bool is_refused;
} Search;

static bool survives(Search *search, double length_us)
{
    g_autoptr(Play) play = bench_probe(search->bench, search->kind, micros_round(length_us));
    search->is_refused |= !play_ran(play);
    return play_ran(play) && play_expulsions(play) == 0 &&
           (search->kind != DRILL_PAUSES || play->result->metrics[METRIC_REBALANCES] == 0);
}

static Margin find_limit(const Bench *bench, DrillKind kind, double low, double high, double most)
{
    Search search = {bench, kind, false};
    bool high_fails = false;
    low = fmin(low, most);
    if (!bench->runs_at_rest)
        return UNKNOWN;
    while (!survives(&search, low)) {
        if (search.is_refused)
            return UNKNOWN;
        if (low < fmax(most * LEAST_SHARE_TRIED, 1))
            return (Margin){0, false};
        high = low;
        high_fails = true;
        low /= 4;
    }
    while (!high_fails) {
        high = fmin(high, most);
        if (low >= most)
            return (Margin){most / (double)SECOND, true};
        high_fails = !survives(&search, high);
        if (!high_fails) {
            low = high;
            high *= 4;
        }
    }
    while (high > CLOSE_ENOUGH * low && high - low > 1) {
        const double middle = sqrt(low * high);
        *(survives(&search, middle) ? &low : &high) = middle;
    }
    return search.is_refused ? UNKNOWN : (Margin){low / (double)SECOND, false};
}

/* Workers leave the polling thread free, so there one try well past the limit is enough. */
static Margin find_record_limit(const Bench *bench, DrillKind kind, double guess, double most)
{
    bool all_have_workers = true;
    for (int i = 0; i < bench->calm->entry_count; i++)
        all_have_workers &= bench->calm->entries[i].spec->workers > 0;
    return all_have_workers ? find_limit(bench, kind, 1.2 * guess, 1.2 * guess, fmin(1.2 * guess, most))
                            : find_limit(bench, kind, 0.99 * guess, 1.01 * guess, most);
}

static Margin search_pause(const Bench *bench)
{
    Micros session = NEVER;
    Micros heartbeat = 0;
    for (int i = 0; i < bench->calm->entry_count; i++) {
        const ConsumerSpec *spec = bench->calm->entries[i].spec;
        session = MIN(session, MIN(spec_session(bench->calm, spec), spec_poll_limit(spec)));
        heartbeat = MAX(heartbeat, spec_heartbeat(bench->calm, spec));
    }
    return find_limit(bench, DRILL_PAUSES, 0.98 * (double)MAX(session - heartbeat, session / 20),
                      1.001 * (double)session, (double)LONGEST_TRIED);
}

static Margin search_record(const Bench *bench)
{
    Micros limit = NEVER;
    for (int i = 0; i < bench->calm->entry_count; i++)
        limit = MIN(limit, spec_poll_limit(bench->calm->entries[i].spec));
    Margin margin = find_record_limit(bench, DRILL_SLOW_RECORD, (double)limit, (double)LONGEST_TRIED);
    /* A client that looks only at each heartbeat lets a little more pass, by luck. */
    if (!margin.is_floor && margin.value > micros_to_seconds(limit))
        margin.value = micros_to_seconds(limit);
    return margin;
}

static Margin search_batched_record(const Bench *bench)
{
    double guess = HUGE_VAL;
    double most = 0;
    for (int i = 0; i < bench->calm->entry_count; i++) {
        const ConsumerSpec *spec = bench->calm->entries[i].spec;
        const double batch = (double)estimate_full_batch(bench->calm, spec);
        guess = fmin(guess, (double)spec_poll_limit(spec) / batch);
        most = fmax(most, (double)LONGEST_TRIED / batch);
    }
    return find_record_limit(bench, DRILL_SLOW_BATCH, guess, most);
}

static Margin search_once(Bench *bench, DrillKind probe, Margin (*search)(const Bench *))
{
    const int refusals = bench->options.allowance->refusals;
    if (!bench->is_measured[probe])
        bench->margins[probe] = search(bench);
    bench->is_measured[probe] = true;
    bench->lacks_margins |= bench->options.allowance->refusals > refusals;
    return bench->margins[probe];
}

Margin margin_of_pause(Bench *bench)
{
    return search_once(bench, DRILL_PAUSES, search_pause);
}

Margin margin_of_record(Bench *bench)
{
    return search_once(bench, DRILL_SLOW_RECORD, search_record);
}

Margin margin_of_batched_record(Bench *bench)
{
    return search_once(bench, DRILL_SLOW_BATCH, search_batched_record);
}

double margin_of_slowdown(const Bench *bench)
{
    double least = HUGE_VAL;
    for (int i = 0; i < bench->calm->entry_count; i++) {
        const ConsumerSpec *spec = bench->calm->entries[i].spec;
        const double batch_us = estimate_full_batch_us(bench->calm, spec);
        if (spec->workers == 0 && batch_us > 0)
            least = fmin(least, (double)spec_poll_limit(spec) / batch_us);
    }
    return least;
}

/* A record's part of batch_cost, in a full batch. */
static double batch_part_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    if (spec->workers > 0)
        return 0;
    return fmax(estimate_full_batch_us(scenario, spec) / (double)estimate_full_batch(scenario, spec) -
                    estimate_record_time_us(spec),
                0);
}

/* What polls, fetches and commits add to a record: it makes the busy consumers' speeds sum to the one seen.
 */
static double overhead_us(const Play *flood, const double *own_us)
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
            if (partition_list_count(flood->result->final_assignment->pdata[consumer]) > 0)
                records +=
                    length_us /
                    (own_us[scenario_process_of(scenario, consumer)->entry - scenario->entries] + middle);
        *(records > (double)(last->processed - first->processed) ? &low : &high) = middle;
    }
    return low;
}

/* Without any traffic, each partition stands for a record a second. */
static double rate_of(const Scenario *scenario, const PartitionList *held, bool has_traffic)
{
    double rate = 0;
    for (int i = 0; i < partition_list_count(held); i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, held->ids[i]);
        rate += !has_traffic ? 1
                             : topic->traffic.rate * traffic_share(&topic->traffic,
                                                                   held->ids[i] - topic->first_partition,
                                                                   traffic_most_partitions(&topic->traffic));
    }
    return rate;
}

/* Where members are expelled at rest, the last assignment is an accident, and an even one stands in for it.
 */
static void find_busiest(const Bench *bench, bool has_traffic)
{
    const Scenario *scenario = bench->rest->scenario;
    if (has_traffic && play_expulsions(bench->rest) > 0) {
        for (int i = 0; i < scenario->entry_count; i++) {
            if (scenario->entries[i].start >= scenario->duration)
                continue;
            const Holding even = even_holding(scenario, &scenario->entries[i]);
            bench->loads[i] = (EntryLoad){.partitions = even.partitions, .rate = even.rate};
        }
        return;
    }
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = bench->rest->result->final_assignment->pdata[consumer];
        EntryLoad *busiest =
            &bench->loads[scenario_process_of(scenario, consumer)->entry - scenario->entries];
        const double rate = rate_of(scenario, held, has_traffic);
        if (rate > busiest->rate)
            *busiest = (EntryLoad){.partitions = held->count, .rate = rate};
    }
}

/* A flood shows how fast consumers go at full batches; the busiest one at rest is the first to need that. */
static Capacity measure_capacity(const Bench *bench)
{
    Capacity capacity = {.highest_rate = (double)NAN};
    if (!play_ran(bench->rest))
        return capacity;
    const Scenario *scenario = bench->rest->scenario;
    for (int i = 0; i < scenario->topic_count; i++)
        capacity.rate += scenario->topics[i].traffic.rate;
    g_autofree double *own_us = g_new0(double, (size_t)scenario->entry_count);
    for (int i = 0; i < scenario->entry_count; i++)
        own_us[i] = estimate_record_time_us(scenario->entries[i].spec) +
                    batch_part_us(scenario, scenario->entries[i].spec);
    g_autoptr(Play) flood = bench_probe(bench, DRILL_FLOOD, 0);
    const bool is_measured =
        play_ran(flood) && play_expulsions(flood) == 0 && flood->result->unowned_at_end == 0;
    const double overhead = is_measured ? overhead_us(flood, own_us) : 0;
    find_busiest(bench, capacity.rate > 0);
    for (int i = 0; i < scenario->entry_count; i++) {
        EntryLoad *busiest = &bench->loads[i];
        busiest->load = busiest->rate * (own_us[i] + overhead) / (double)SECOND;
        busiest->work_load =
            busiest->rate * estimate_record_time_us(scenario->entries[i].spec) / (double)SECOND;
        busiest->batch_load = busiest->rate * own_us[i] / (double)SECOND - busiest->work_load;
        capacity.load = fmax(capacity.load, busiest->load);
        if (capacity.rate == 0)
            *busiest = (EntryLoad){0};
    }
    if (is_measured && capacity.load > 0)
        capacity.highest_rate =
            (capacity.rate > 0 ? capacity.rate : scenario->partition_count) / capacity.load;
    capacity.is_unstable = play_ran(flood) && play_expulsions(flood) > 0;
    if (capacity.rate == 0)
        capacity.load = 0;
    return capacity;
}

Capacity margin_of_rate(Bench *bench)
{
    const int refusals = bench->options.allowance->refusals;
    if (!bench->is_measured[DRILL_FLOOD])
        bench->capacity = measure_capacity(bench);
    bench->is_measured[DRILL_FLOOD] = true;
    bench->lacks_margins |= bench->options.allowance->refusals > refusals;
    return bench->capacity;
}

const EntryLoad *bench_loads(Bench *bench)
{
    margin_of_rate(bench);
    return bench->loads;
}
