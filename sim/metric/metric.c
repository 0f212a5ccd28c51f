#include "metric/metric.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "metric/promise.h"

#include <math.h>
#include <string.h>

static const char *const NAMES[METRIC_COUNT + 1] = {
    [METRIC_REBALANCES] = "rebalances",
    [METRIC_SESSION_EXPIRIES] = "session_expiries",
    [METRIC_POLL_TIMEOUTS] = "poll_timeouts",
    [METRIC_COMMIT_FAILURES] = "commit_failures",
    [METRIC_DOUBLE_ASSIGNED] = "double_assigned",
    [METRIC_PRODUCED] = "produced",
    [METRIC_PROCESSED] = "processed",
    [METRIC_DUPLICATES] = "duplicates",
    [METRIC_UNPROCESSED] = "unprocessed",
    [METRIC_UNOWNED_PARTITION_S] = "unowned_partition_s",
    [METRIC_LATENCY_P50_S] = "latency_p50_s",
    [METRIC_LATENCY_P99_S] = "latency_p99_s",
    [METRIC_LATENCY_MAX_S] = "latency_max_s",
    [METRIC_LOST] = "lost",
    [METRIC_OUT_OF_ORDER] = "out_of_order",
    [METRIC_OVERLAP_S] = "overlap_s",
    [METRIC_LAG_MAX] = "lag_max",
    [METRIC_LAG_END] = "lag_end",
    [METRIC_OLDEST_UNPROCESSED_S] = "oldest_unprocessed_s",
    [METRIC_COMMIT_STALL_MAX_S] = "commit_stall_max_s",
    [METRIC_DRAIN_S] = "drain_s",
    [METRIC_PARTITIONS_MOVED] = "partitions_moved",
    [METRIC_REBALANCE_MAX_S] = "rebalance_max_s",
    [METRIC_REBALANCE_TOTAL_S] = "rebalance_total_s",
    [METRIC_DOUBLE_OWNER_DUPLICATES] = "double_owner_duplicates",
    [METRIC_FATAL_ERRORS] = "fatal_errors",
    [METRIC_IMBALANCE] = "imbalance",
    [METRIC_CONSUMER_HOURS] = "consumer_hours",
    [METRIC_DEPLOY_MAX_S] = "deploy_max_s",
    [METRIC_UNSETTLED_END_S] = "unsettled_end_s",
    [METRIC_MISOWNED_END_S] = "misowned_end_s",
    [METRIC_COMMIT_STALL_END_S] = "commit_stall_end_s",
    [METRIC_GIVEN_UP] = "given_up",
    [METRIC_LATE] = "late",
    [METRIC_LATE_SHARE] = "late_share",
    [METRIC_LATE_SHARE_MAX] = "late_share_max",
    [METRIC_BUSY_MAX] = "busy_max",
};

const char *metric_name(Metric metric)
{
    g_assert(metric < METRIC_COUNT);
    return NAMES[metric];
}

bool metric_is_seconds(Metric metric)
{
    return g_str_has_suffix(metric_name(metric), "_s");
}

bool metric_parse(const char *name, Metric *metric, GError **error)
{
    for (*metric = 0; *metric < METRIC_COUNT; ++*metric)
        if (strcmp(NAMES[*metric], name) == 0)
            return true;
    Nearest nearest = {.typed = name};
    nearest_offer_all(&nearest, NAMES);
    return refuse_unknown(error, "metric", &nearest);
}

bool metric_parse_value(Metric metric, const char *text, double *value, GError **error)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    if (end != text && *end == '\0' && isfinite(*value))
        return true;
    if (end != text && isfinite(*value) && metric_is_share(metric) && strcmp(end + (*end == ' '), "%") == 0) {
        *value = round(*value * 1e10) / 1e12;
        return true;
    }
    if (!metric_is_seconds(metric) || !units_parse_duration(text, value))
        return refuse(error, "\"%.40s\" is not a value of %s", text, metric_name(metric));
    *value /= (double)SECOND;
    return true;
}

bool bound_parse(const char *text, Bound *bound, GError **error)
{
    if (promise_is_meant(text)) {
        Promise promise = {0};
        const bool is_valid = promise_parse(text, &promise, error);
        *bound = promise.bound;
        return is_valid;
    }
    const char *relation = strpbrk(text, "<>=");
    if (relation == NULL)
        return refuse(error, "write it as METRIC<=VALUE, in quotes for the shell, or as '99.9%% within 5s'");
    g_autofree char *name = g_strndup(text, (size_t)(relation - text));
    const bool inclusive = relation[1] == '=';
    g_autofree char *limit_text = g_strdup(relation + 1 + inclusive);
    double limit = 0;
    if (!metric_parse(g_strstrip(name), &bound->metric, error) ||
        !metric_parse_value(bound->metric, g_strstrip(limit_text), &limit, error))
        return false;
    *bound = (Bound){bound->metric, limit, limit, false};
    if (*relation == '<')
        *bound =
            (Bound){bound->metric, -HUGE_VAL, inclusive ? limit : nextafter(limit, -HUGE_VAL), !inclusive};
    if (*relation == '>')
        *bound = (Bound){bound->metric, inclusive ? limit : nextafter(limit, HUGE_VAL), HUGE_VAL, !inclusive};
    return true;
}

char *bound_describe(const Bound *bound)
{
    if (isnan(bound->least))
        return g_strdup("without a value");
    if (bound->is_strict && isinf(bound->least))
        return g_strdup_printf("below %.10g", nextafter(bound->greatest, HUGE_VAL) + 0.0);
    if (bound->is_strict)
        return g_strdup_printf("above %.10g", nextafter(bound->least, -HUGE_VAL));
    if (isinf(bound->least))
        return g_strdup_printf("at most %.10g", bound->greatest);
    if (isinf(bound->greatest))
        return g_strdup_printf("at least %.10g", bound->least);
    if (bound->least < bound->greatest)
        return g_strdup_printf("%.10g to %.10g", bound->least, bound->greatest);
    return g_strdup_printf("%.10g", bound->least);
}
