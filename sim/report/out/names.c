#include "report/out/names.h"

#include "scenario/metric.h"

#include <glib.h>

#define PICTURE "\\.(gp|dat|svg|png)"
#define ONE_RUN "story\\.txt|series\\.csv|timeline" PICTURE
#define CASES "cases\\.csv|series-\\d\\d?\\.csv|timeline-\\d\\d?" PICTURE

/* Every command saves report.html too. METRIC stands for the name of any metric. */
static const struct {
    const char *command;
    const char *names;
} SAVED[] = {
    {"run", "summary\\.json|scenario\\.json|trace\\.jsonl|" ONE_RUN},
    {"hunt", "hunt\\.json|found\\.json|" ONE_RUN},
    {"compare", "compare\\.json|runs\\.csv|differences\\.csv|cases" PICTURE "|" CASES},
    {"protocols", "protocols\\.json|(deploy|crash|scale-down)" PICTURE "|" CASES},
    {"plan", "plan\\.json|values\\.csv|plan" PICTURE},
    {"check", "check\\.json|check\\.txt"},
    {"sweep", "sweep\\.json|runs\\.csv|points\\.csv|(lines|map)-(METRIC)" PICTURE},
};

bool out_name_is_saved_by(const char *command, const char *name)
{
    g_autoptr(GString) pattern = g_string_new("^(report\\.html");
    for (size_t i = 0; i < G_N_ELEMENTS(SAVED); i++)
        if (command == NULL || g_str_equal(command, SAVED[i].command))
            g_string_append_printf(pattern, "|%s", SAVED[i].names);
    g_string_append(pattern, ")\\z");
    g_autoptr(GString) metrics = g_string_new(metric_name(0));
    for (Metric metric = 1; metric < METRIC_COUNT; metric++)
        g_string_append_printf(metrics, "|%s", metric_name(metric));
    g_string_replace(pattern, "METRIC", metrics->str, 0);
    return g_regex_match_simple(pattern->str, name, G_REGEX_RAW, 0);
}
