/* The metrics of a run: the keys of `expect`, the terms of --slo and the columns of a sweep. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* New metrics go at the end, so that columns keep their places. */
typedef enum Metric {
    METRIC_REBALANCES,
    METRIC_SESSION_EXPIRIES,
    METRIC_POLL_TIMEOUTS,
    METRIC_COMMIT_FAILURES,
    METRIC_DOUBLE_ASSIGNED,
    METRIC_PRODUCED,
    METRIC_PROCESSED,
    METRIC_DUPLICATES,
    METRIC_UNPROCESSED,
    METRIC_UNOWNED_PARTITION_S,
    METRIC_LATENCY_P50_S,
    METRIC_LATENCY_P99_S,
    METRIC_LATENCY_MAX_S,
    METRIC_LOST,
    METRIC_OUT_OF_ORDER,
    METRIC_OVERLAP_S,
    METRIC_LAG_MAX,
    METRIC_LAG_END,
    METRIC_OLDEST_UNPROCESSED_S,
    METRIC_COMMIT_STALL_MAX_S,
    METRIC_DRAIN_S,
    METRIC_PARTITIONS_MOVED,
    METRIC_REBALANCE_MAX_S,
    METRIC_REBALANCE_TOTAL_S,
    METRIC_DOUBLE_OWNER_DUPLICATES,
    METRIC_FATAL_ERRORS,
    METRIC_IMBALANCE,
    METRIC_CONSUMER_HOURS,
    METRIC_DEPLOY_MAX_S,
    METRIC_UNSETTLED_END_S,
    METRIC_MISOWNED_END_S,
    METRIC_COMMIT_STALL_END_S,
    METRIC_GIVEN_UP,
    METRIC_LATE,
    METRIC_LATE_SHARE,
    METRIC_LATE_SHARE_MAX,
    METRIC_BUSY_MAX,
    METRIC_COUNT,
} Metric;

const char *metric_name(Metric metric);
bool metric_is_seconds(Metric metric);

/* Whether it runs from 0 to 1, and so may be given as a percentage. */
static inline bool metric_is_share(Metric metric)
{
    return metric == METRIC_LATE_SHARE || metric == METRIC_LATE_SHARE_MAX || metric == METRIC_BUSY_MAX;
}

/* Whether it has no value without a deadline. */
static inline bool metric_needs_deadline(Metric metric)
{
    return metric >= METRIC_LATE && metric <= METRIC_LATE_SHARE_MAX;
}

bool metric_parse(const char *name, Metric *metric, GError **error);

/* The values of a metric that pass. Both ends are among them. */
typedef struct Bound {
    Metric metric;
    double least;
    double greatest;
    bool is_strict; /* it was typed with < or >, so its end is the next number inside the typed one */
} Bound;

/* Reads a number. A metric in seconds also takes a duration with a unit, and a share a percentage. */
bool metric_parse_value(Metric metric, const char *text, double *value, GError **error);

/* Reads a metric, a relation and a value, as in "rebalances<=3". The relation is <=, <, >=, > or =. It also
 * reads a promise (metric/promise.h), of which it gives only the bound. */
bool bound_parse(const char *text, Bound *bound, GError **error);

/* A missing value (NaN) meets only the bound that asks for none, whose ends are NaN too. */
static inline bool bound_holds(const Bound *bound, double value)
{
    return isnan(bound->least) ? isnan(value) : value >= bound->least && value <= bound->greatest;
}

/* Returns a new text, such as "at most 3". */
char *bound_describe(const Bound *bound);
