#include "report/out/names.h"

#include "metric/metric.h"

#include <glib.h>

bool out_name_fits(const char *pattern, const char *name)
{
    g_autoptr(GString) metrics = g_string_new(metric_name(0));
    for (Metric metric = 1; metric < METRIC_COUNT; metric++)
        g_string_append_printf(metrics, "|%s", metric_name(metric));
    g_autoptr(GString) whole = g_string_new("");
    g_string_printf(whole, "^(%s)\\z", pattern);
    g_string_replace(whole, "METRIC", metrics->str, 0);
    return g_str_equal(name, REPORT_FILE) || g_regex_match_simple(whole->str, name, G_REGEX_RAW, 0);
}
