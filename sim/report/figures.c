/* A study's numbers, as people read them. */
#include "report/study_report.h"

#include <math.h>

Text figure(double number)
{
    Text text = {"-"};
    if (fabs(number) >= 99.95)
        return units_count(number);
    if (!isnan(number))
        g_snprintf(text.text, sizeof text.text, fabs(number) < 1e-4 && number != 0 ? "%.6f" : "%.3g", number);
    return text;
}

Text figure_estimate(const Estimate *estimate, int64_t runs)
{
    g_autoptr(GString) words = g_string_new(figure(estimate->mean).text);
    const double half = estimate->high - estimate->mean;
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.2g", half);
    const double rounded = g_ascii_strtod(text.text, NULL);
    /* No metric is below 0 and no share above 1, and a ± would reach past an interval that ends there. */
    const bool is_lopsided =
        estimate->low >= 0 && (estimate->low == 0 || rounded > estimate->mean || estimate->high == 1);
    if (is_lopsided && estimate->high - estimate->low >= 1e-6)
        g_string_append_printf(words, " (%s to %s)", figure(estimate->low).text, figure(estimate->high).text);
    else if (half >= 5e-7)
        g_string_append_printf(words, " ± %s", figure(rounded).text);
    if (estimate->count > 0 && estimate->count < runs)
        g_string_append_printf(words, " (%.0f of %.0f)", (double)estimate->count, (double)runs);
    g_strlcpy(text.text, words->str, sizeof text.text);
    return text;
}

Text figure_share(int64_t count, int64_t runs)
{
    /* Only none is 0%, and only all is 100%. */
    const double percent = 100 * (double)count / (double)runs;
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.0f%%",
               count > 0 && count < runs ? CLAMP(percent, 1, 99) : percent);
    return text;
}

static const char *metric_unit(Metric metric)
{
    switch (metric) {
    case METRIC_UNOWNED_PARTITION_S:
    case METRIC_OVERLAP_S:
        return "partition-seconds";
    case METRIC_DOUBLE_ASSIGNED:
    case METRIC_PARTITIONS_MOVED:
    case METRIC_IMBALANCE:
        return "partitions";
    case METRIC_PRODUCED:
    case METRIC_PROCESSED:
    case METRIC_DUPLICATES:
    case METRIC_UNPROCESSED:
    case METRIC_LOST:
    case METRIC_LATE:
    case METRIC_OUT_OF_ORDER:
    case METRIC_LAG_MAX:
    case METRIC_LAG_END:
    case METRIC_DOUBLE_OWNER_DUPLICATES:
        return "records";
    case METRIC_CONSUMER_HOURS:
        return "hours";
    default:
        return metric_is_seconds(metric) ? "seconds" : metric_is_share(metric) ? "share" : "in a run";
    }
}

Text metric_label(Metric metric)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s (%s)", metric_name(metric), metric_unit(metric));
    return text;
}
