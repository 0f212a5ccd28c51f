#include "scenario/work_estimate.h"

#include <math.h>

/* Without workers the polling thread does the work. */
static int working_threads(const ConsumerSpec *spec)
{
    return MAX(spec->workers, 1);
}

double estimate_record_work_us(const ConsumerSpec *spec)
{
    const WorkModel *work = &spec->work;
    return (1 - work->slow_share) * work->ordinary.mean_us + work->slow_share * work->slow.mean_us;
}

double estimate_record_time_us(const ConsumerSpec *spec)
{
    return estimate_record_work_us(spec) / working_threads(spec);
}

double estimate_batch_us(const ConsumerSpec *spec, double records)
{
    return records * estimate_record_work_us(spec) / working_threads(spec) + spec->batch_cost.mean_us;
}

/* The most records that one fetch gives a consumer, if that many consumers share its topics. */
static double records_in_a_fetch(const Scenario *scenario, const ConsumerSpec *spec, int consumers)
{
    double fetched = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        fetched += ceil((double)traffic_most_partitions(&topic->traffic) / MAX(consumers, 1)) *
                   (double)MAX(spec->settings.partition_fetch_bytes / topic->record_bytes, 1);
    }
    return fetched;
}

int64_t estimate_full_batch(const Scenario *scenario, const ConsumerSpec *spec)
{
    const int64_t most = spec->settings.max_poll_records;
    /* Mostly one partition's fetch fills a batch, and the other entries need not be counted. */
    if (spec->behaviour.fetches_in_background ||
        records_in_a_fetch(scenario, spec, INT32_MAX) >= (double)most)
        return most;
    int consumers = 0;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->start < scenario->duration && topic_set_equal(&entry->spec->topics, &spec->topics))
            consumers += entry->count * entry->threads;
    return (int64_t)fmin((double)most, records_in_a_fetch(scenario, spec, consumers));
}

double estimate_full_batch_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    return estimate_batch_us(spec, (double)estimate_full_batch(scenario, spec));
}

double estimate_load(const ConsumerSpec *spec, double rate)
{
    return rate * estimate_record_work_us(spec) / working_threads(spec) / SECOND;
}

BusyThreads estimate_busy_threads(const Scenario *scenario, const EntrySpec *entry)
{
    const double work_s = estimate_record_work_us(entry->spec) / SECOND;
    BusyThreads busy = {0};
    for (int i = 0; i < entry->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[entry->spec->topics.topics[i]].traffic;
        const double peak = work_s * (traffic_varies(traffic) ? curve_peak(&traffic->curve) : traffic->rate);
        busy.mean +=
            work_s * traffic_mass(traffic, scenario->duration) / micros_to_seconds(scenario->duration);
        busy.peak += peak;
        busy.varies |= traffic_varies(traffic);
        if (traffic_is_weighted(traffic))
            busy.hottest = fmax(busy.hottest, peak * traffic_greatest_share(traffic));
    }
    return busy;
}
