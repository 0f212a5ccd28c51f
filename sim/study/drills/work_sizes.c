/* Estimates by which a drill is sized: how large a service's batches are, and how long its work takes. */
#include "scenario/work_estimate.h"
#include "study/drills/setup.h"

#define BACKLOG_TRAFFIC MINUTE

enum { PATIENT_RECORDS = 20 };

int64_t drill_largest_batch(const Scenario *scenario)
{
    int64_t batch = 1;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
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
        longest_us = fmax(longest_us, estimate_record_work_us(entry->spec) + entry->spec->batch_cost.mean_us);
    return longest_us < SECOND ? 0 : micros_round(fmin(PATIENT_RECORDS * longest_us, (double)(6 * HOUR)));
}
