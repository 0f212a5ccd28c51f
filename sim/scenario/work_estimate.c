#include "scenario/work_estimate.h"

#include "scenario/in_force.h"

#include <math.h>

/* A record that always fails, and is never given up, counts as taking this many attempts. */
enum { MOST_ATTEMPTS_ESTIMATED = 1000 };

int estimate_working_threads(const ConsumerSpec *spec)
{
    return MAX(spec->workers, 1);
}

int estimate_handlers(const ConsumerSpec *spec, double partitions)
{
    return (int)fmax(fmin(spec->handlers, ceil(partitions)), 1);
}

double estimate_handler_rate(const ConsumerSpec *spec, double rate, double hottest)
{
    return spec->handlers > 1 ? fmax(rate / spec->handlers, hottest) : rate;
}

double estimate_processing_us(const ConsumerSpec *spec)
{
    const WorkModel *work = &spec->work;
    return (1 - work->slow_share) * work->ordinary.mean_us + work->slow_share * work->slow.mean_us;
}

double estimate_attempt_us(const ConsumerSpec *spec)
{
    return estimate_processing_us(spec) + (spec->dependency != NULL ? spec->dependency->takes.mean_us : 0);
}

double estimate_attempts(const ConsumerSpec *spec)
{
    const double share = spec->failure_share;
    const double most = (double)MIN(spec->retry.attempts, MOST_ATTEMPTS_ESTIMATED);
    return share <= 0 ? 1 : share >= 1 ? most : (1 - pow(share, most)) / (1 - share);
}

/* The back-off after the n-th attempt is taken if all n have failed, and another is to come. */
static double backoffs_us(const ConsumerSpec *spec)
{
    double total_us = 0;
    double chance = spec->retry.backoff > 0 ? spec->failure_share : 0;
    for (int64_t n = 1; n < MIN(spec->retry.attempts, MOST_ATTEMPTS_ESTIMATED) && chance > 1e-15; n++) {
        total_us += chance * (double)retry_backoff(&spec->retry, n);
        chance *= spec->failure_share;
    }
    return total_us;
}

double estimate_record_work_us(const ConsumerSpec *spec)
{
    return estimate_attempts(spec) * estimate_attempt_us(spec) + backoffs_us(spec);
}

double estimate_dependency_load(const ConsumerSpec *spec, double rate)
{
    const DependencySpec *dependency = spec->dependency;
    return dependency == NULL ? 0
                              : rate * estimate_attempts(spec) * dependency->takes.mean_us / SECOND /
                                    dependency->concurrency;
}

double estimate_record_time_us(const ConsumerSpec *spec)
{
    return estimate_record_work_us(spec) / estimate_working_threads(spec);
}

double estimate_topic_factor(const ConsumerSpec *spec, int topic)
{
    if (spec->work_by_topic == NULL || estimate_record_work_us(spec) <= 0)
        return 1;
    const double more_us = (1 - spec->work.slow_share) *
                           (spec_work(spec, topic)->ordinary.mean_us - spec->work.ordinary.mean_us);
    return 1 + estimate_attempts(spec) * more_us / estimate_record_work_us(spec);
}

double estimate_slowest_factor(const ConsumerSpec *spec)
{
    double slowest = 1;
    for (int i = 0; spec->work_by_topic != NULL && i < spec->topics.count; i++)
        slowest = fmax(slowest, estimate_topic_factor(spec, spec->topics.topics[i]));
    return slowest;
}

double estimate_batch_us(const ConsumerSpec *spec, double records)
{
    /* Any other loop polls between a record's attempts. */
    const bool retries_in_batch =
        spec->retry.is_inline || (spec->framework.kind == FRAMEWORK_NONE && !spec->retry.pauses);
    const double each_us = retries_in_batch ? estimate_record_work_us(spec) : estimate_attempt_us(spec);
    return records * each_us * estimate_slowest_factor(spec) / estimate_working_threads(spec) +
           spec->batch_cost.mean_us;
}

/* The most records that one fetch gives a consumer, if that many consumers share its topics. */
static double records_in_a_fetch(const Scenario *scenario, const ConsumerSpec *spec, int consumers)
{
    double fetched = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        const double of_one = (double)MAX(spec->settings.partition_fetch_bytes / topic->record_bytes, 1);
        const double partitions = ceil((double)traffic_most_partitions(&topic->traffic) / MAX(consumers, 1));
        /* A handler is called for one partition at a time. */
        fetched = spec->handlers > 0 ? fmax(fetched, of_one) : fetched + partitions * of_one;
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

/* The threads that call the dependency when all have a backlog. A consumer without a partition calls nothing.
 */
static double callers_of(const Scenario *scenario, const DependencySpec *dependency)
{
    double callers = 0;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->spec->dependency == dependency && entry->start < scenario->duration)
            callers += fmin((double)entry->count * entry->threads * MAX(entry->spec->handlers, 1),
                            spec_partitions(scenario, entry->spec)) *
                       estimate_working_threads(entry->spec);
    return callers;
}

double estimate_full_batch_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    const DependencySpec *dependency = spec->dependency;
    const double records = (double)estimate_full_batch(scenario, spec);
    if (dependency == NULL)
        return estimate_batch_us(spec, records);
    /* A full dependency serves its callers in turn, however quick their own processing is. */
    const double turn_us =
        callers_of(scenario, dependency) * dependency->takes.mean_us / dependency->concurrency;
    return fmax(estimate_batch_us(spec, records),
                records * turn_us / estimate_working_threads(spec) + spec->batch_cost.mean_us);
}

double estimate_load(const ConsumerSpec *spec, double rate)
{
    return rate * estimate_record_work_us(spec) / estimate_working_threads(spec) / SECOND;
}

BusyThreads estimate_busy_threads(const Scenario *scenario, const EntrySpec *entry)
{
    BusyThreads busy = {0};
    for (int i = 0; i < entry->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[entry->spec->topics.topics[i]].traffic;
        const double work_s = estimate_record_work_us(entry->spec) *
                              estimate_topic_factor(entry->spec, entry->spec->topics.topics[i]) / SECOND;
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
