#include "report/story/budget.h"

#include "observe/judge/checks.h"
#include "report/page/prose.h"

double story_allowed_share(const GArray *checks, Metric metric)
{
    double allowed = (double)NAN;
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        if (check->bound.metric == metric && isfinite(check->bound.greatest) && check->bound.greatest >= 0)
            allowed = fmin(allowed, check->bound.greatest);
    }
    return allowed;
}

Text story_percent(double share)
{
    const double percent = 100 * share;
    const double nearest_end = percent < 100 ? fmin(percent, 100 - percent) : 100;
    Text text;
    if (nearest_end >= 10 || nearest_end <= 0)
        g_snprintf(text.text, sizeof text.text, "%.60s%%", units_count(percent).text);
    else
        g_snprintf(text.text, sizeof text.text, "%.*f%%", 1 - (int)floor(log10(nearest_end)), percent);
    return text;
}

static void append_spending(GString *text, double late, double records, double allowed)
{
    if (isnan(allowed))
        return;
    const double budget = floor(allowed * records * (1 + 1e-12));
    g_string_append_printf(text, " The target of %.10g%% allows %s", 100 * (1 - allowed),
                           budget > 0 ? units_count(budget).text : "none");
    if (budget > 0 && late <= 10 * budget)
        g_string_append_printf(text, ", so %s of the budget was spent", story_percent(late / budget).text);
    else if (budget > 0)
        g_string_append_printf(text, ", so the budget was spent %s times over",
                               units_count(late / budget).text);
    g_string_append_c(text, '.');
}

static void append_late(GString *out, const RunResult *result, const GArray *checks)
{
    const double late = result->metrics[METRIC_LATE];
    const double records = result->metrics[METRIC_PRODUCED];
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s of %s", late > 0 ? units_count(late).text : "None",
                    prose_count(records, "record").text);
    if (late > 0)
        g_string_append_printf(text, " (%s)", story_percent(late / records).text);
    g_string_append_printf(text, " missed the deadline of %s.", units_readable(result->budget.deadline).text);
    append_spending(text, late, records, story_allowed_share(checks, METRIC_LATE_SHARE));
    prose_wrap(out, "  late        ", text->str);
}

static void append_worst_window(GString *out, const RunResult *result, const GArray *checks)
{
    const WorstWindow *worst = &result->budget.worst;
    if (worst->late == 0)
        return;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Of the windows of %s, the worst is from %s to %s",
                    units_readable(result->budget.window).text, prose_time(result->lineup, worst->from).text,
                    prose_time(result->lineup, worst->until).text);
    if (worst->until - worst->from < result->budget.window)
        g_string_append(text, ", where the run's end cuts it short");
    g_string_append_printf(text, ". In it %s of %s (%s) came too late.",
                           units_count((double)worst->late).text,
                           prose_count((double)worst->records, "record").text,
                           story_percent((double)worst->late / (double)worst->records).text);
    append_spending(text, (double)worst->late, (double)worst->records,
                    story_allowed_share(checks, METRIC_LATE_SHARE_MAX));
    prose_wrap(out, "  window      ", text->str);
}

static void append_causes(GString *out, const RunResult *result)
{
    const Budget *budget = &result->budget;
    BudgetCause ranked[BUDGET_CAUSE_COUNT];
    const int count = budget_rank_causes(budget, ranked);
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < count; i++) {
        const double spent = (double)budget->spent[ranked[i]];
        g_string_append_printf(text, "%s%s: %s (%s)", i > 0 ? "; " : "", budget_cause_words(ranked[i]),
                               units_count(spent).text,
                               story_percent(spent / result->metrics[METRIC_LATE]).text);
    }
    if (count > 0)
        prose_wrap(out, "  spent on    ", text->str);
}

void story_append_budget(GString *out, const RunResult *result, const GArray *checks)
{
    if (result->budget.deadline == 0 || isnan(result->metrics[METRIC_LATE]))
        return;
    g_string_append(out, "\nError budget\n");
    append_late(out, result, checks);
    append_worst_window(out, result, checks);
    append_causes(out, result);
}
