#include "report/plan/report.h"

#include "report/out/names.h"
#include "report/page/command_line.h"
#include "report/page/prose.h"
#include "report/plan/advice.h"
#include "report/plan/data.h"
#include "report/plan/plot.h"
#include "report/plan/sizing_rule.h"
#include "scenario/json/json.h"
#include "study/plan/choice.h"
#include "study/plan/down.h"

#include <math.h>

enum { MOST_SPANS_TOLD = 4 };

static void tell_trial(Page *page, const Plan *plan, const View *view, const char *lead, const Trial *trial)
{
    g_autofree char *why = describe_failures(view, &trial->summary, trial->refusal);
    page_say(page, "%s %s, %s.", lead, range_format(&plan->range, tried_value(trial)).text, why);
}

/* Tells why the size below the advised one will not do. */
static void tell_size_below(Page *page, const Plan *plan, const View *view)
{
    for (guint i = 1; plan->one_down != NULL && i < plan->trials->len; i++) {
        const Trial *below = trial_at(plan->one_down, i - 1);
        if (tried_value(trial_at(plan->trials, i)) == plan->advice.value && below->point != NULL &&
            trial_at(plan->trials, i - 1)->summary.passes && !below->summary.passes)
            tell_trial(page, plan, view, "With one process down: at", below);
    }
}

static void tell_ends(Page *page, const Plan *plan, const View *view)
{
    g_autoptr(GArray) spans = plan_spans(plan->trials);
    page_heading(page, "What binds");
    for (guint i = 0; i < MIN(spans->len, MOST_SPANS_TOLD); i++) {
        const TrialSpan span = g_array_index(spans, TrialSpan, i);
        g_autofree char *below = g_strdup_printf("Below %s: at", plan_value(plan, span.first).text);
        g_autofree char *above = g_strdup_printf("Above %s: at", plan_value(plan, span.last).text);
        if (span.first > 0)
            tell_trial(page, plan, view, below, trial_at(plan->trials, span.first - 1));
        else
            page_say(page, "Below %s: not searched.", plan_value(plan, span.first).text);
        if (span.last + 1 < plan->trials->len)
            tell_trial(page, plan, view, above, trial_at(plan->trials, span.last + 1));
        else
            page_say(page, "Above %s: not searched.", plan_value(plan, span.last).text);
    }
    if (spans->len > MOST_SPANS_TOLD)
        page_say(page, "--json has the ends of the other ranges.");
    tell_size_below(page, plan, view);
    const Trial *present = plan->advice.kind == ADVICE_USE ? plan_trial(plan, plan->present.value) : NULL;
    if (present != NULL && !present->summary.passes)
        tell_trial(page, plan, view, "At the scenario's own", present);
}

/* Shows which targets pull against each other. */
static void tell_where_met(Page *page, const Plan *plan, const View *view, int target)
{
    TrialSpan met = {G_MAXUINT, 0};
    for (guint i = 0; i < plan->trials->len; i++) {
        const Summary *summary = &trial_at(plan->trials, i)->summary;
        if (summary->by_status[STATUS_OK] == summary->runs && summary->with_fatal_error == 0 &&
            summary->missed[target] == 0)
            met = (TrialSpan){MIN(met.first, i), i};
    }
    if (met.first > met.last)
        page_say(page, "No value both kept up and met %s in all its runs.", view->slos[target]);
    else
        page_say(page, "By itself, %s was met as low as %s and as high as %s.", view->slos[target],
                 plan_value(plan, met.first).text, plan_value(plan, met.last).text);
}

static void tell_why_nothing_passes(Page *page, const Plan *plan, const View *view)
{
    const Scenario *scenario = plan->example->scenario;
    page_heading(page, "Why");
    tell_trial(page, plan, view, "At the nearest miss,", plan_nearest_miss(plan, plan->trials));
    for (int target = 0; target < view->criteria.target_count && view->criteria.target_count > 1; target++)
        tell_where_met(page, plan, view, target);
    if (plan->one_down != NULL &&
        plan_entry(plan)->count * plan_entry(plan)->threads >= scenario->group_partition_count)
        page_say(page, "There are %s, and consumers beyond that many stand idle.",
                 prose_count(scenario->group_partition_count, "partition").text);
    if (scenario->warmup == 0)
        page_say(page,
                 "The scenario has no \"warmup\", so the group's formation counts against the targets.");
}

static void tell_crash(Page *page, const Plan *plan, const View *view)
{
    const Trial *trial = trial_at(plan->crash, 0);
    g_autofree char *why = describe_failures(view, &trial->summary, trial->refusal);
    page_heading(page, "The crash itself");
    page_say(page,
             "\"One process down\" is the group once it has settled without that process. When one of %d is "
             "killed at %s and stays down, with the wait for its session to end and the catching up, %s%s.",
             plan_total_processes(plan), units_readable(plan->crash_at).text,
             trial->summary.passes ? "the targets are still met" : "", trial->summary.passes ? "" : why);
    const double worst_s = trial->summary.metrics[METRIC_LATENCY_MAX_S].mean;
    g_autofree char *verdicts = describe_verdicts(&trial->summary);
    if (verdicts[0] != '\0')
        page_say(page, "The verdict is then %s.", verdicts);
    if (!isnan(worst_s))
        page_say(page, "The unluckiest record then waits about %s.", prose_seconds(worst_s).text);
}

static void tell_rechecks(Page *page, const Plan *plan, const GArray *trials, const char *condition)
{
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = trial_at(trials, i);
        if (trial->is_refuted || (trial->fresh_runs > 0 && tried_value(trial) == plan->advice.value))
            page_say(
                page, "At %s%s, %.0f of %.0f further runs passed on seeds that the search had not used%s.",
                range_format(&plan->range, tried_value(trial)).text, condition, (double)trial->fresh_passed,
                (double)trial->fresh_runs, trial->is_refuted ? ", which is too few" : "");
    }
}

static void tell_certainty(Page *page, const Plan *plan, const View *view)
{
    const Trial *chosen = plan_trial(plan, plan->advice.value);
    const Scenario *scenario = plan->example->scenario;
    g_autofree char *passing = describe_passing(view, "value");
    page_heading(page, "How sure this is");
    page_say(page, "%s Each got up to %s of %s.", passing, prose_count(plan->rules.runs, "run").text,
             units_readable(scenario->duration).text);
    tell_rechecks(page, plan, plan->outside, "");
    tell_rechecks(page, plan, plan->trials, "");
    tell_rechecks(page, plan, plan->one_down, " with one down");
    if (chosen != NULL)
        page_say(page,
                 "At %s, %.0f of %.0f runs passed, so the true share is at least %.0f%% (95%% interval); "
                 "more --runs narrow that.",
                 range_format(&plan->range, tried_value(chosen)).text,
                 (double)(chosen->summary.passed + chosen->fresh_passed),
                 (double)(chosen->summary.runs + chosen->fresh_runs),
                 floor(100 * plan_share_at_least(chosen)));
    if (plan->range.whole && plan->trials->len == plan->range.to - plan->range.from.number + 1)
        page_say(page, "Every value in the range was tried.");
    else
        page_say(page, "%s were tried, and what lies between them is not known.",
                 prose_count(plan->trials->len, "value").text);
}

/* The short table shows the ends of the search, both sides of every edge, and the choice. */
static bool is_telling(const Plan *plan, const GArray *trials, guint i)
{
    const bool passes = trial_at(trials, i)->summary.passes;
    return i == 0 || i + 1 == trials->len || tried_value(trial_at(trials, i)) == plan->advice.value ||
           passes != trial_at(trials, i - 1)->summary.passes ||
           passes != trial_at(trials, i + 1)->summary.passes;
}

static void add_trial_command(Table *table, const Plan *plan, const Trial *trial, const View *view)
{
    g_autofree char *command = command_for_report(
        (RunLine){STUDIED_FILE, trial->point, plan->example->scenario->seed, view->exact, view->slos});
    table_command(table, command);
}

static void tell_trials(Page *page, const Plan *plan, const View *view, bool all)
{
    g_autoptr(Table) table = table_new(plan->one_down != NULL ? 4 : 3);
    table_cell(table, "%s", plan->key);
    table_cell(table, "result");
    table_cell(table, "gravest verdict");
    if (plan->one_down != NULL)
        table_cell(table, "one down");
    table_cell(table, "runs that pass");
    for (int i = 0; i < view->metric_count; i++)
        table_cell(table, "%s", metric_name(view->metrics[i]));
    if (all)
        table_cell(table, "its first run");
    for (guint row = 0; row < plan->trials->len; row++) {
        const Summary *summary = &trial_at(plan->trials, row)->summary;
        if (!all && !is_telling(plan, plan->trials, row) &&
            (plan->one_down == NULL || !is_telling(plan, plan->one_down, row)))
            continue;
        table_row(table);
        table_cell(table, "%s", plan_value(plan, row).text);
        table_cell(table, "%s", summary_verdict(summary));
        table_cell(table, "%s", describe_gravest(summary));
        if (plan->one_down != NULL)
            table_cell(table, "%s",
                       trial_at(plan->one_down, row)->point != NULL
                           ? describe_briefly(view, &trial_at(plan->one_down, row)->summary)
                           : "none left");
        if (summary_is_refused(summary))
            continue;
        table_cell(table, "%.0f of %.0f", (double)summary->passed, (double)summary->runs);
        for (int i = 0; i < view->metric_count; i++)
            table_cell(table, "%s", figure_estimate(&summary->metrics[view->metrics[i]], summary->runs).text);
        if (all)
            add_trial_command(table, plan, trial_at(plan->trials, row), view);
    }
    page_table(page, table);
}

bool plan_report(StudyReport *report, OutDir *out, const Plan *plan, const View *view, GError **error)
{
    Page *page = report->page;
    g_autofree char *verdict = plan_describe_advice(plan);
    g_autoptr(Caveats) caveats = plan_caveats(plan);
    g_autofree char *csv = out != NULL ? plan_csv(plan) : NULL;
    study_report_verdict(report, plan_succeeds(plan), verdict);
    study_report_tell_caveats(report, caveats);
    plan_add_json(report->json, plan, view);
    plan_tell_sizing_rule(report, plan);
    if (out != NULL && !(plan_plot_write(out, page, plan, view, verdict, error) &&
                         out_dir_write(out, "values.csv", csv, error)))
        return false;
    page->medium = MEDIUM_TEXT;
    tell_trials(page, plan, view, false);
    page->medium = MEDIUM_BOTH;
    if (plan->advice.kind == ADVICE_NONE)
        tell_why_nothing_passes(page, plan, view);
    else
        tell_ends(page, plan, view);
    if (plan->crash != NULL)
        tell_crash(page, plan, view);
    else if (plan->one_down != NULL && plan->advice.value > 1)
        page_say(page, "The crash itself was not tested: at each moment that was tried, the process to be "
                       "killed was not running.");
    tell_certainty(page, plan, view);
    page->medium = MEDIUM_HTML;
    page_heading(page, "Every value tried");
    page_say(page, "Means, ± their 95%% interval. A value that its first runs rule out gets no more.");
    tell_trials(page, plan, view, true);
    page_explain_commands(page);
    g_autofree char *scenario = json_format(plan->rules.document->json);
    return out == NULL || out_dir_write(out, STUDIED_FILE, scenario, error);
}
