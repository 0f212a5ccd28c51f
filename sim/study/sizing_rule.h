/* The published rule of thumb for a batch:
 *     max.poll.records << records a second a thread * threads * max.poll.interval.ms
 * with the interval in seconds, and one thread, since each polling thread has a batch of its own.
 * Reports show it beside what the simulation found, so it is kept as published: unlike
 * estimate_full_batch_us it knows nothing of batch_cost or of the fetch limits. */
#pragma once

#include "scenario/work_estimate.h"

typedef struct SizingRule {
    bool applies; /* not where records cost nothing, or go to a pool while polling goes on */
    double records;
    double work_s;
    double limit_s;
    const char *limit_name; /* the session timeout, for a client without a heartbeat thread */
    const ClientFamily *family;
} SizingRule;

/* The rule for the consumer entry that is nearest to its limit. */
SizingRule sizing_rule_of(const Scenario *scenario);

/* A full batch's time as a share of the limit: the rule wants it well below 1. NaN if it does not apply. */
double sizing_rule_batch_share(const SizingRule *rule);
