#include "report/story/story.h"

#include "report/page/prose.h"
#include "report/story/budget.h"
#include "report/story/marks.h"
#include "report/story/passage.h"
#include "report/story/sections.h"

#include <math.h>

static void append_record_totals(GString *out, const RunResult *result)
{
    const double *metrics = result->metrics;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s produced, %s processed (%s), %s unprocessed (%s lost)",
                    units_count(metrics[METRIC_PRODUCED]).text, units_count(metrics[METRIC_PROCESSED]).text,
                    prose_count(metrics[METRIC_DUPLICATES], "duplicate").text,
                    units_count(metrics[METRIC_UNPROCESSED]).text, units_count(metrics[METRIC_LOST]).text);
    if (result->accounts.unprocessed_of_warmup > 0)
        g_string_append_printf(text, ", of which %s were written in the warm-up or before",
                               units_count((double)result->accounts.unprocessed_of_warmup).text);
    const double older = (double)result->accounts.processed_after_warmup - metrics[METRIC_PROCESSED];
    if (older > metrics[METRIC_PROCESSED] / 10)
        g_string_append_printf(text, "; %s older ones were processed too", units_count(older).text);
    prose_wrap(out, "  records     ", text->str);
    if (!isnan(metrics[METRIC_LATENCY_P50_S])) {
        g_string_printf(
            text, "p50 %s, p99 %s, max %s; lag up to %s", prose_seconds(metrics[METRIC_LATENCY_P50_S]).text,
            prose_seconds(metrics[METRIC_LATENCY_P99_S]).text,
            prose_seconds(metrics[METRIC_LATENCY_MAX_S]).text, units_count(metrics[METRIC_LAG_MAX]).text);
        if (metrics[METRIC_DRAIN_S] > 0)
            g_string_append_printf(text, "; behind for up to %s",
                                   prose_seconds(metrics[METRIC_DRAIN_S]).text);
        prose_wrap(out, "  latency     ", text->str);
    }
}

static void append_failure_totals(GString *out, const RunResult *result)
{
    double attempts = 0;
    for (guint i = 0; i < result->failures->len; i++)
        attempts += (double)g_array_index(result->failures, FailureTotal, i).attempts;
    if (result->failures->len == 0)
        return;
    g_autofree char *text = g_strdup_printf("%s failed; %s given up", prose_count(attempts, "attempt").text,
                                            prose_count(result->metrics[METRIC_GIVEN_UP], "record").text);
    prose_wrap(out, "  failures    ", text);
}

static void append_holding_totals(GString *text, const double *metrics)
{
    g_string_append_printf(text, "; %s partition-s idle",
                           prose_amount(metrics[METRIC_UNOWNED_PARTITION_S]).text);
    if (metrics[METRIC_OVERLAP_S] >= LEAST_TOLD_PARTITION_S)
        g_string_append_printf(text, ", %s held by two", prose_amount(metrics[METRIC_OVERLAP_S]).text);
    g_string_append_printf(text, "; %s moved",
                           prose_count(metrics[METRIC_PARTITIONS_MOVED], "partition").text);
}

static void append_idle_part(GString *text, double idle_s, const char *words)
{
    if (idle_s >= LEAST_TOLD_PARTITION_S)
        g_string_append_printf(text, "%s%s %s", text->len > 0 ? "; " : "", prose_amount(idle_s).text, words);
}

/* It is left out where the costs of the episodes above say it all. */
static void append_idle_parts(GString *out, const RunResult *result, EpisodesIdle idle)
{
    const double *stray_s = result->stray_idle_s;
    g_autoptr(GString) text = g_string_new("");
    append_idle_part(text, idle.told_s, "in the episodes above");
    const gsize told = text->len;
    append_idle_part(text, idle.untold_s + stray_s[STRAY_UNLISTED], "in episodes that are not told");
    append_idle_part(text, stray_s[STRAY_IN_PAUSE], "while members were paused and kept their places");
    append_idle_part(text, stray_s[STRAY_REGAINED],
                     "until partitions were taken up again without a rebalance");
    append_idle_part(text, stray_s[STRAY_UNANSWERED], "at the end, before any rebalance had answered it");
    if (text->len > told)
        prose_wrap(out, "  idle time   ", text->str);
}

static void append_rebalance_totals(GString *out, const RunResult *result)
{
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s, %s in all", units_count(result->metrics[METRIC_REBALANCES]).text,
                    prose_seconds(result->metrics[METRIC_REBALANCE_TOTAL_S]).text);
    if (result->lineup->group_partition_count > 0)
        append_holding_totals(text, result->metrics);
    prose_wrap(out, "  rebalances  ", text->str);
}

static void append_window_records(GString *out, const GArray *series)
{
    const SeriesPoint *first = &g_array_index(series, SeriesPoint, 0);
    const SeriesPoint *last = first + series->len - 1;
    double latency_s = (double)NAN;
    int64_t lag = 0;
    for (const SeriesPoint *point = first; point <= last; point++) {
        latency_s = fmax(latency_s, point->latency.max_s);
        lag = MAX(lag, point->step.lag.most);
    }
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s produced, %s processed; lag up to %s",
                    units_count((double)(last->produced - first->produced)).text,
                    units_count((double)(last->processed - first->processed)).text,
                    units_count((double)lag).text);
    if (!isnan(latency_s))
        g_string_append_printf(text, "; latency up to %s", prose_seconds(latency_s).text);
    prose_wrap(out, "  records     ", text->str);
}

static void append_window_totals(GString *out, const RunResult *result, EpisodesIdle idle)
{
    g_string_append(out, "\nTotals of the window\n");
    if (result->timeline != NULL && result->timeline->series->len > 0)
        append_window_records(out, result->timeline->series);
    append_failure_totals(out, result->excerpt);
    append_rebalance_totals(out, result->excerpt);
    append_idle_parts(out, result->excerpt, idle);
}

static void append_totals(GString *out, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    g_string_append_printf(out, "\nTotals%s%s%s\n", result->excerpt != NULL ? " of the whole run" : "",
                           lineup->warmup > 0 ? ", after a warm-up of " : "",
                           lineup->warmup > 0 ? units_readable(lineup->warmup).text : "");
    if (result->accounts.known)
        append_record_totals(out, result);
    else
        prose_wrap(out, "  records     ", "not known, as the trace does not follow them");
    append_failure_totals(out, result);
    append_rebalance_totals(out, result);
}

static void append_harm(GString *text, int64_t count, const char *noun)
{
    if (count > 0)
        g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "",
                               prose_count((double)count, noun).text);
}

/* The warm-up is there to leave out the group's formation, so whatever else it left out is named. */
static void append_warmup_harm(GString *out, const RunResult *result)
{
    const WarmupHarm *harm = &result->warmup_harm;
    g_autoptr(GString) text = g_string_new("");
    append_harm(text, result->lineup->warmup_events, "event");
    append_harm(text, harm->double_assigned, "double assignment");
    append_harm(text, harm->fatal_errors, "fatal error");
    append_harm(text, harm->expulsions, "expulsion");
    append_harm(text, harm->given_up, "abandoned record");
    append_harm(text, result->accounts.warmup_duplicates, "duplicate");
    if (text->len == 0)
        return;
    g_string_append(text, " fell in the warm-up, and so outside these figures");
    prose_wrap(out, "  left out    ", text->str);
}

static void append_checks(GString *out, const GArray *checks)
{
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        g_autofree char *wanted = bound_describe(&check->bound);
        g_autofree char *value =
            isnan(check->value) ? g_strdup("has no value") : g_strdup_printf("is %.10g", check->value);
        if (isnan(check->value) && metric_needs_deadline(check->bound.metric)) {
            g_free(value);
            value = g_strdup(check->bound.metric == METRIC_LATE_SHARE_MAX
                                 ? "has no value without a \"deadline\", a \"budget_window\" and records"
                                 : "has no value without a \"deadline\" and records");
        }
        if (!check->holds)
            g_string_append_printf(out, "FAILED %s: %s %s, and should be %s.\n", check->source,
                                   metric_name(check->bound.metric), value, wanted);
    }
}

char *story_tell(const RunResult *result, const GArray *checks)
{
    const Lineup *lineup = result->lineup;
    GString *out = g_string_new("");
    story_append_verdict(out, result);
    append_checks(out, checks);
    story_append_budget(out, result, checks);
    const RunResult *shown = run_result_shown(result);
    if (shown != result)
        g_string_append_printf(out,
                               "\nThat is of the whole run. What follows is of the window from %s to %s.\n",
                               prose_time(shown->lineup, shown->lineup->warmup).text,
                               prose_time(shown->lineup, shown->lineup->duration).text);
    if (result->accounts.known)
        story_append_marks(out, shown);
    const EpisodesIdle idle = story_append_episodes(out, shown);
    if (shown->lineup->duration == lineup->duration)
        story_append_ending(out, result);
    story_append_errors(out, shown);
    if (shown != result)
        append_window_totals(out, result, idle);
    append_totals(out, result);
    if (shown == result) {
        append_idle_parts(out, result, idle);
        story_append_worst(out, result);
    }
    append_warmup_harm(out, result);
    g_autoptr(GString) run = g_string_new("");
    g_string_printf(run, "%s, %s", lineup->name, units_readable(lineup->duration).text);
    if (lineup->clock.known)
        g_string_append_printf(run, " from %s", wall_clock_text(lineup->clock).text);
    if (result->accounts.known)
        g_string_append_printf(run, ", seed %" G_GUINT64_FORMAT, (guint64)result->seed);
    if (result->accounts.skipped_records > 0)
        g_string_append(run, ", fast-forwarded");
    if (result->exact)
        g_string_append(run, ", played poll by poll");
    if (checks->len > 0 && checks_all_hold(checks))
        g_string_append_printf(run, "; %s met", prose_count(checks->len, "expectation").text);
    prose_wrap(out, "  run         ", run->str);
    return g_string_free(out, FALSE);
}
