/* What failed attempts cost, and what a framework's loop does by the clock. Neither is ever fast-forwarded.
 */
#include "run/cost.h"
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

#include <math.h>

enum {
    STEPS_A_FAILURE = 15, /* with its seek, its fetch and its poll */
    STEPS_A_FRAMEWORK_COMMIT = 5,
};

#define RETRIES "attempts at records that fail"

static double records_of(const Readers *readers)
{
    double records = 0;
    for (int i = 0; i < readers->spec->topics.count; i++) {
        const Traffic *traffic = &readers->scenario->topics[readers->spec->topics.topics[i]].traffic;
        records += traffic_mass(traffic, readers->scenario->duration) + (double)traffic->backlog;
    }
    return readers->share * records;
}

/* The failures of the poison records. Each is met by one thread at a time. */
static double poison_failures(const Readers *readers, double most_of_a_thread)
{
    const RetrySpec *retry = &readers->spec->retry;
    const bool comes_back = retry->stops && readers->spec->restart_after != NEVER;
    double failures = 0;
    for (int i = 0; i < readers->spec->topics.count; i++) {
        const TopicSpec *topic = &readers->scenario->topics[readers->spec->topics.topics[i]];
        for (int n = 0; n < topic->poison_count; n++)
            failures += fmin((double)MIN(topic->poison[n].fails, comes_back ? INT64_MAX : retry->attempts),
                             most_of_a_thread);
    }
    return readers->share * failures;
}

/* The share of the run in which every attempt may fail. */
static double failing_share(const Readers *readers)
{
    const Scenario *scenario = readers->scenario;
    const DependencySpec *dependency = readers->spec->dependency;
    double length_us = readers->events->failing_us[readers->entry - scenario->entries] / readers->count;
    if (dependency != NULL)
        length_us += readers->events->dependency_failing_us[dependency->number];
    return fmin(length_us / (double)scenario->duration, 1);
}

/* A thread fails no faster than its attempts and its back-offs allow, and a retry always takes a millisecond.
 * Where the attempts are limited, no record fails more often than that. */
void cost_add_retries(Cost *cost, const Readers *readers)
{
    const Scenario *scenario = readers->scenario;
    const ConsumerSpec *spec = readers->spec;
    const RetrySpec *retry = &spec->retry;
    const double threads =
        fmin(fmin(readers->count, spec_partitions(scenario, spec)) * readers->shape.threads,
             readers->shape.is_by_partition ? spec_partitions(scenario, spec) : HUGE_VAL);
    const double backoff_us = (double)retry_backoff(retry, 1);
    const double most_of_a_thread = cost_times(scenario, estimate_attempt_us(spec) + backoff_us);
    const double records = records_of(readers);
    const double attempts = retry->stops ? (double)ATTEMPTS_UNLIMITED : (double)retry->attempts;
    const double share = spec->failure_share;
    double failures = poison_failures(readers, most_of_a_thread);
    failures += records * (share < 1 ? fmin(share / (1 - share), attempts) : attempts);
    failures += failing_share(readers) * fmin(records * attempts, threads * most_of_a_thread);
    if (spec->dependency != NULL && spec->dependency->timeout != NEVER &&
        threads > spec->dependency->concurrency)
        failures += fmin(records * attempts,
                         threads * cost_times(scenario, (double)spec->dependency->timeout + backoff_us));
    const double most = threads * cost_times(scenario, backoff_us);
    cost_add(cost, STEPS_A_FAILURE * fmin(failures, most), RETRIES);
}

void cost_add_framework(Cost *cost, const Readers *readers)
{
    const FrameworkSpec *framework = &readers->spec->framework;
    const Micros interval = readers->spec->commit != COMMIT_AUTO ? spec_commit_interval(readers->spec) : 0;
    const int64_t records_apart = readers->shape.commits.records_apart;
    if (records_apart > 0 && readers->plays_all)
        cost_add(cost, STEPS_A_FRAMEWORK_COMMIT * records_of(readers) / (double)records_apart,
                 "commits by count");
    if (interval > 0)
        cost_add(cost,
                 STEPS_A_FRAMEWORK_COMMIT * readers->count * cost_times(readers->scenario, (double)interval),
                 "commits by the clock");
    if (framework->kind == FRAMEWORK_SPRING)
        cost_add(cost,
                 STEPS_A_POLL * readers->count *
                     cost_times(readers->scenario, (double)framework->spring.poll_timeout),
                 "empty polls");
}
