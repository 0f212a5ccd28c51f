#include "study/caveats/batch_fill.h"

#include "engine/units.h"
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

#include <math.h>
#include <string.h>

/* Batches vary about their mean, so one that takes this share of the limit on average is a danger. */
#define DANGEROUS_SHARE 0.5

/* A batch that lacks less than this share of the limit has made the test as well as a full one. */
#define NEGLIGIBLE_SHARE 0.05

/* Batches fill when all consumers are behind, and those then queue for their dependency. */
static double batch_length_us(const Scenario *scenario, const ConsumerSpec *spec, double records)
{
    if (spec->dependency == NULL)
        return estimate_batch_us(spec, records);
    return fmax(estimate_batch_us(spec, records), estimate_full_batch_us(scenario, spec) * records /
                                                      (double)estimate_full_batch(scenario, spec));
}

static double share_of_limit(const Scenario *scenario, const ConsumerSpec *spec, double records)
{
    return batch_length_us(scenario, spec, records) / (double)spec_poll_limit(spec);
}

/* Where no setting limits a batch, the fetches do. */
static double largest_batch(const Scenario *scenario, const ConsumerSpec *spec)
{
    const int64_t allowed = spec->settings.max_poll_records;
    return (double)(allowed < INT32_MAX ? allowed : estimate_full_batch(scenario, spec));
}

int batch_fill_entry(const Scenario *scenario)
{
    int nearest = -1;
    double greatest_share = 0;
    for (int i = 0; i < scenario->entry_count; i++) {
        const ConsumerSpec *spec = scenario->entries[i].spec;
        const double share = share_of_limit(scenario, spec, largest_batch(scenario, spec));
        if (spec_has_poll_limit(spec) && estimate_record_work_us(spec) > 0 &&
            spec->settings.max_poll_records > 1 && share > greatest_share) {
            nearest = i;
            greatest_share = share;
        }
    }
    return nearest;
}

/* The backlog that gives each partition a full batch. It is 0 if every topic of the consumer has it. */
static double backlog_wanted(const Scenario *scenario, const ConsumerSpec *spec)
{
    double wanted = 0;
    bool is_short = false;
    for (int i = 0; i < spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[spec->topics.topics[i]].traffic;
        const double records = largest_batch(scenario, spec) * traffic_most_partitions(traffic);
        wanted = fmax(wanted, records);
        is_short |= (double)traffic->backlog < records;
    }
    return is_short ? wanted : 0;
}

static char *describe_unfilled(const Scenario *scenario, double fullest_batch, double least_share)
{
    const int entry = batch_fill_entry(scenario);
    if (entry < 0 || isnan(fullest_batch))
        return NULL;
    const ConsumerSpec *spec = scenario->entries[entry].spec;
    const double size = largest_batch(scenario, spec);
    const double backlog = backlog_wanted(scenario, spec);
    /* With such a backlog and no warm-up to hide it, batches were as full as the fetch limits let them be. */
    if (share_of_limit(scenario, spec, size) < least_share || (backlog == 0 && scenario->warmup == 0) ||
        share_of_limit(scenario, spec, size) - share_of_limit(scenario, spec, fullest_batch) <
            NEGLIGIBLE_SHARE)
        return NULL;
    GString *text = g_string_new("No batch ");
    if (scenario->entry_count > 1)
        g_string_append_printf(text, "of \"%s\" ", scenario->entries[entry].name);
    g_string_append_printf(
        text,
        "filled, so %s was not put to the test: the fullest held %s of %s records. A full one, "
        "as after an outage, takes about %s of the %s allowed. To test it, use",
        spec_poll_limit_key(spec), units_count(fullest_batch).text, units_count(size).text,
        units_readable(micros_round(batch_length_us(scenario, spec, size))).text,
        units_readable(spec_poll_limit(spec)).text);
    if (backlog > 0)
        g_string_append_printf(text, " --set backlog=%.0f", backlog);
    g_string_append(text, scenario->warmup > 0 ? " --set warmup=0." : ".");
    return g_string_free(text, FALSE);
}

char *batch_fill_caveat(const Scenario *scenario, double fullest_batch)
{
    return describe_unfilled(scenario, fullest_batch, DANGEROUS_SHARE);
}

char *batch_fill_remark(const Scenario *scenario, double fullest_batch)
{
    return describe_unfilled(scenario, fullest_batch, 0);
}

bool batch_fill_matters_to_targets(const Bound *targets, int count)
{
    for (int i = 0; i < count; i++)
        if (targets[i].metric == METRIC_POLL_TIMEOUTS)
            return true;
    return false;
}

bool batch_fill_matters_to_key(const char *key_or_assignment)
{
    return strstr(key_or_assignment, "max.poll.") != NULL || strstr(key_or_assignment, "max_poll_") != NULL;
}
