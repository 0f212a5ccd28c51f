#include "study/drills/sizes.h"

#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

#include <math.h>

#define BACKLOG_TRAFFIC MINUTE

enum { PATIENT_RECORDS = 20 };

int drill_process_count(const Scenario *scenario)
{
    int processes = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        processes += entry->count;
    return processes;
}

Micros drill_last_start(const Scenario *scenario)
{
    Micros last = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        last = MAX(last, entry->start);
    return last;
}

const EntrySpec *drill_largest_entry(const Scenario *scenario)
{
    const EntrySpec *largest = NULL;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        if (largest == NULL || entry->count > largest->count)
            largest = entry;
    g_assert(largest != NULL);
    return largest;
}

int64_t drill_largest_batch(const Scenario *scenario)
{
    int64_t batch = 1;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        batch = MAX(batch, estimate_full_batch(scenario, entry->spec));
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

static Micros flush_time(const ConsumerSpec *spec)
{
    const Distribution *flush = &spec->framework.connect.on_commit;
    return flush->mean_us > 0 ? distribution_quantile(flush, 0.99) : 0;
}

Micros drill_callback_time(const Scenario *scenario)
{
    Micros longest = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        longest =
            MAX(longest, distribution_quantile(&entry->spec->on_assigned, 0.99) +
                             distribution_quantile(&entry->spec->on_revoked, 0.99) + flush_time(entry->spec));
    return MIN(longest, HOUR);
}

Micros drill_patience(const Scenario *scenario)
{
    double longest_us = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        longest_us = fmax(longest_us, estimate_record_work_us(entry->spec) + entry->spec->batch_cost.mean_us);
    return longest_us < SECOND ? 0 : micros_round(fmin(PATIENT_RECORDS * longest_us, (double)(6 * HOUR)));
}

Micros drill_time_to_join(const Scenario *scenario)
{
    Micros longest = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        longest = MAX(longest, entry->spec->settings.group_protocol == PROTOCOL_CONSUMER
                                   ? 3 * spec_heartbeat(scenario, entry->spec)
                                   : 2 * scenario->cluster.settings.initial_rebalance_delay);
    return longest + SECOND;
}
