#include "observe/judge/checks.h"

static void add_check(GArray *checks, const char *source, const Bound *bound, const double *values)
{
    const Check check = {source, *bound, values[bound->metric], bound_holds(bound, values[bound->metric])};
    g_array_append_val(checks, check);
}

GArray *checks_of_run(const RunResult *result, const Bound *expect, int expect_count, const GArray *slos)
{
    GArray *checks = g_array_new(FALSE, FALSE, sizeof(Check));
    for (int i = 0; i < expect_count; i++)
        add_check(checks, "expect", &expect[i], result->metrics);
    for (guint i = 0; i < slos->len; i++)
        add_check(checks, "slo", &g_array_index(slos, Bound, i), result->judged);
    return checks;
}

bool checks_all_hold(const GArray *checks)
{
    for (guint i = 0; i < checks->len; i++)
        if (!g_array_index(checks, Check, i).holds)
            return false;
    return true;
}
