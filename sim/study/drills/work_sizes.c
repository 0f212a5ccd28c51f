/* Estimates by which a drill is sized: how large a service's batches are, and how long its work takes. */
#include "study/drills/setup.h"
#include "study/outcome.h"

#define BACKLOG_TRAFFIC MINUTE

enum { PATIENT_RECORDS = 20 };

/* The most records that one fetch gives a consumer, if that many share its topics. */
static double fetched_records(const Scenario *scenario, const ConsumerSpec *spec, int consumers)
{
    double fetched = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        fetched += ceil((double)traffic_most_partitions(&topic->traffic) / MAX(consumers, 1)) *
                   (double)MAX(spec->settings.partition_fetch_bytes / topic->record_bytes, 1);
    }
    return fetched;
}

int64_t drill_full_batch(const Scenario *scenario, const ConsumerSpec *spec)
{
    const int64_t most = spec->settings.max_poll_records;
    /* Mostly one partition's fetch fills a batch, and the other entries need not be counted. */
    if (spec->behaviour.fetches_in_background || fetched_records(scenario, spec, INT32_MAX) >= (double)most)
        return most;
    int consumers = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
        consumers += topic_set_equal(&entry->spec->topics, &spec->topics) ? entry->count * entry->threads : 0;
    return (int64_t)fmin((double)most, fetched_records(scenario, spec, consumers));
}

int64_t drill_largest_batch(const Scenario *scenario)
{
    int64_t batch = 1;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
        batch = MAX(batch, drill_full_batch(scenario, entry->spec));
    return batch;
}

int64_t drill_backlog(const Scenario *scenario)
{
    double rate = 0;
    for (int i = 0; i < scenario->topic_count; i++)
        rate += scenario->topics[i].traffic.rate;
    return MAX(2 * drill_largest_batch(scenario),
               (int64_t)(rate * micros_to_seconds(BACKLOG_TRAFFIC) / scenario->partition_count));
}

double drill_batch_time_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    return (double)drill_full_batch(scenario, spec) * mean_work_us(spec) / MAX(spec->workers, 1) +
           spec->batch_cost.mean_us;
}

Micros drill_callback_time(const Scenario *scenario)
{
    Micros longest = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
        longest = MAX(longest, distribution_quantile(&entry->spec->on_assigned, 0.99) +
                                   distribution_quantile(&entry->spec->on_revoked, 0.99));
    return MIN(longest, HOUR);
}

Micros drill_patience(const Scenario *scenario)
{
    double longest_us = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
        longest_us = fmax(longest_us, mean_work_us(entry->spec) + entry->spec->batch_cost.mean_us);
    return longest_us < SECOND ? 0 : micros_round(fmin(PATIENT_RECORDS * longest_us, (double)(6 * HOUR)));
}
