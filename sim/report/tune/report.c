#include "report/tune/report.h"

#include "engine/text.h"
#include "report/page/command_line.h"
#include "report/page/prose.h"
#include "report/tune/advice.h"
#include "report/tune/data.h"
#include "study/tune/scenes.h"

/* A line that is to be pasted must not be wrapped. */
static void tell_verbatim(Page *page, const GPtrArray *lines)
{
    g_autoptr(GString) block = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(page->text, "  %s\n", (const char *)lines->pdata[i]);
        g_string_append_printf(block, "%s\n", (const char *)lines->pdata[i]);
    }
    page_code(page, block->str);
}

static char *join_assignments(const Tune *tune, const Overrides *edits)
{
    g_autoptr(GPtrArray) assignments = tune_assignments(tune, edits);
    return assignments->len > 0 ? g_strjoinv(" ", (char **)assignments->pdata) : g_strdup("");
}

static void tell_lines(Page *page, const Tune *tune)
{
    g_autoptr(GPtrArray) lines = tune_lines(tune, tune->after->edits);
    g_autoptr(GPtrArray) assignments = tune_assignments(tune, tune->after->edits);
    GString *flags = g_string_new("To play it:");
    for (guint i = 0; i < assignments->len; i++) {
        g_autofree char *quoted = g_shell_quote(assignments->pdata[i]);
        const bool is_plain = text_matches("^[A-Za-z0-9._/=%+,-]*$", assignments->pdata[i]);
        g_string_append_printf(flags, " --set %s", is_plain ? (char *)assignments->pdata[i] : quoted);
    }
    page_heading(page, "What to change");
    tell_verbatim(page, lines);
    g_autoptr(GPtrArray) last = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(last, g_string_free(flags, FALSE));
    g_string_append_c(page->text, '\n');
    tell_verbatim(page, last);
}

static void tell_needs(Page *page, const Tune *tune)
{
    bool has_heading = false;
    for (guint i = 0; i < tune->changes->len; i++) {
        const TuneChange *change = &g_array_index(tune->changes, TuneChange, i);
        if (!has_heading && (change->needs->len > 0 || change->cures != NULL))
            page_heading(page, "What it needs, and why");
        has_heading |= change->needs->len > 0 || change->cures != NULL;
        if (change->cures != NULL)
            page_say(page, "%s: It ends the error %s of `check`.", change->label, change->cures);
        for (guint need = 0; need < change->needs->len; need++)
            page_say(page, "%s: %s", change->label, (const char *)change->needs->pdata[need]);
    }
}

/* Beside the targets it shows whatever could have been traded for them. */
static void tell_figures(Page *page, const Tune *tune, const View *targets)
{
    static const Metric traded[] = {METRIC_LATENCY_P99_S,    METRIC_REBALANCES,    METRIC_DUPLICATES,
                                    METRIC_SESSION_EXPIRIES, METRIC_POLL_TIMEOUTS, METRIC_LOST,
                                    METRIC_GIVEN_UP,         METRIC_DEPLOY_MAX_S};
    const Summary before = candidate_summary(tune->before, &targets->criteria, tune->runs);
    const Summary after = candidate_summary(tune->after, &targets->criteria, tune->runs);
    View view = {0};
    view_show(&view, tune->goal.metric);
    for (int i = 0; i < targets->metric_count; i++)
        view_show(&view, targets->metrics[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(traded); i++)
        if (before.metrics[traded[i]].mean > 0 || after.metrics[traded[i]].mean > 0)
            view_show(&view, traded[i]);
    view_show(&view, METRIC_CONSUMER_HOURS);
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "a run's mean");
    table_cell(table, "now");
    table_cell(table, "advised");
    for (int i = 0; i < view.metric_count; i++) {
        table_row(table);
        table_cell(table, "%s", metric_name(view.metrics[i]));
        table_cell(table, "%s", figure_estimate(&before.metrics[view.metrics[i]], tune->runs).text);
        table_cell(table, "%s", figure_estimate(&after.metrics[view.metrics[i]], tune->runs).text);
    }
    table_row(table);
    table_cell(table, "gravest verdict");
    table_cell(table, "%s", verdicts_in_brief(&before).text);
    table_cell(table, "%s", verdicts_in_brief(&after).text);
    page_table(page, table);
    const double hours =
        after.metrics[METRIC_CONSUMER_HOURS].mean / before.metrics[METRIC_CONSUMER_HOURS].mean;
    if (scenario_has_autoscaler(tune->scenario) && hours > 1.05)
        page_say(
            page,
            "Some of the gain is bought with pods: it takes %.0f%% more pod-hours. To cap them, add --slo "
            "'consumer_hours<=%.4g'.",
            100 * (hours - 1), 1.05 * before.metrics[METRIC_CONSUMER_HOURS].greatest);
}

static void tell_worth(Page *page, const Tune *tune)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "gain in %s, over %s", metric_name(tune->goal.metric),
               prose_count((double)tune->side_gain.count, "seed").text);
    table_cell(table, "this alone");
    table_cell(table, "this on top of the rest");
    for (guint i = 0; i < tune->changes->len; i++) {
        const TuneChange *change = &g_array_index(tune->changes, TuneChange, i);
        table_row(table);
        table_cell(table, "%s", change->label);
        table_cell(table, "%s", figure_estimate(&change->alone, 0).text);
        table_cell(table, "%s", figure_estimate(&change->without, 0).text);
    }
    table_row(table);
    table_cell(table, "all together");
    table_cell(table, "%s", figure_estimate(&tune->side_gain, 0).text);
    page_heading(page, "What each change is worth");
    page_table(page, table);
}

static void tell_costs(Page *page, const Tune *tune)
{
    page_heading(page, "What it costs");
    for (guint i = 0; i < tune->costs->len; i++)
        page_say(page, "%s", (const char *)tune->costs->pdata[i]);
    if (tune->costs->len == 0)
        page_say(page, "It does no worse than the present settings in the drills of `check`.");
    else
        page_say(page, "To rule a value out, use --pin KEY or --bound KEY=FROM:TO.");
    if (!check_is_complete(tune_advice_vetting(tune)->check))
        page_say(page, "The work that a check may do did not cover all of its runs; add --effort 5.");
}

static void tell_alternatives(Page *page, const Tune *tune, const GArray *alternatives, const char *heading)
{
    if (alternatives->len > 0)
        page_heading(page, heading);
    for (guint i = 0; i < alternatives->len; i++) {
        const TuneAlternative *other = &g_array_index(alternatives, TuneAlternative, i);
        g_autofree char *edits = join_assignments(tune, other->edits);
        const Estimate *gain = &other->gain;
        const Estimate distance = {.mean = fabs(gain->mean),
                                   .low = fabs(gain->mean) + gain->low - gain->mean,
                                   .high = fabs(gain->mean) + gain->high - gain->mean};
        if (other->reason != NULL)
            page_say(page, "%s: %s.", edits, other->reason);
        else if (gain->low == 0 && gain->high == 0)
            page_say(page, "%s: as good as the advice.", edits);
        else
            page_say(page, "%s: %s by %s.", edits, gain->mean > 0 ? "better" : "worse",
                     figure_estimate(&distance, 0).text);
    }
}

/* Takes the list over. */
static void tell_listed(Page *page, const char *lead, GPtrArray *texts)
{
    g_autofree char *listed = texts->len > 0 ? g_strjoinv(", ", (char **)texts->pdata) : NULL;
    if (listed != NULL)
        page_say(page, "%s: %s.", lead, listed);
    g_ptr_array_unref(texts);
}

static void tell_method(Page *page, const Tune *tune)
{
    const Text length = units_readable(tune->before->variant->scenario->duration);
    page_heading(page, "The other settings, and the search");
    tell_listed(page, "These made no difference here", tune_settings_left(tune, EFFECT_NONE));
    tell_listed(page, "These do matter, and no change of them adds to the gain",
                tune_settings_left(tune, EFFECT_SOME));
    for (guint i = 0; i < tune->space->not_offered->len; i++)
        page_say(page, "Not tried: %s", (const char *)tune->space->not_offered->pdata[i]);
    if (tune->uses_drills)
        page_say(page, "%s, so a run is %s with a crash, a pause of 30 s and a deploy.%s",
                 tune->request.import != NULL ? "The files do not say what goes wrong"
                                              : "The scenario has no events or faults",
                 length.text,
                 tune->terms_after.is_widened
                     ? ""
                     : " A share of late records is far smaller over a month than over such a run.");
    else
        page_say(
            page,
            "A run is the scenario's %s, with its own events and faults. A setting that made no difference "
            "may matter in trouble that the scenario lacks.",
            length.text);
    if (tune->is_condensed)
        page_say(page,
                 "As that is long, the search, the worth of each change and the runners-up were played on a "
                 "stand-in of %s, at the peak of traffic and with the events drawn together.",
                 units_readable(tune->search.best.candidate->variant->scenario->duration).text);
    page_say(
        page, "The search took %s on %s for each combination, and the answer %s more from seed %.0f on.",
        prose_count((double)tune->searched->runs, "run").text, prose_count(tune->search.runs, "seed").text,
        units_count(tune_total_runs(tune) - (double)tune->searched->runs).text, (double)tune->scenario->seed);
    if (tune->search.is_cut_short || tune->search.runs == 1)
        page_say(page, "The search was cut short, so better settings may have been missed. --effort 5 allows "
                       "it five times the work.");
}

static Caveats *caveats_of_answer(const Tune *tune)
{
    Caveats *caveats = caveats_new();
    int unfinished = 0;
    for (int run = 0; run < tune->runs; run++) {
        caveats_add(caveats, candidate_outcome(tune->after, run)->caveats, "");
        unfinished += candidate_outcome(tune->after, run)->has_unfinished_deploy &&
                      !candidate_outcome(tune->before, run)->has_unfinished_deploy;
    }
    if (unfinished > 0)
        caveats_count(
            caveats,
            "the run ends before the advised deploy does, which flatters the gain; lengthen \"duration\"",
            unfinished, "");
    const Scenario *advised = tune->runs > 0 ? tune->after->variant->scenario : tune->scenario;
    const Micros hold = scenario_longest_hold(advised);
    if (hold > scenario_longest_hold(tune->scenario) && HOLDS_IN_A_RUN * hold > advised->duration)
        caveats_count(caveats,
                      "the run is too short to show what the autoscaler does once the advised "
                      "scale_down_window is over, which may flatter the gain; lengthen \"duration\"",
                      tune->runs, "");
    return caveats;
}

static bool save_measured(OutDir *out, const char *name, const TuneCandidate *candidate, GError **error)
{
    g_autoptr(cJSON) json = document_resolve(candidate->variant->document, candidate->variant->scenario);
    g_autofree char *text = json_format(json);
    return out_dir_write(out, name, text, error);
}

static void add_measured_run(Table *table, const char *label, RunLine line)
{
    g_autofree char *command = command_for_report(line);
    table_row(table);
    table_cell(table, "%s", label);
    table_command(table, command);
}

static void tell_measured_runs(Page *page, const Tune *tune, const View *view)
{
    RunLine line = {"before.json", NULL, tune->before->variant->scenario->seed, view->exact, view->slos};
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "settings");
    table_cell(table, "its first run");
    add_measured_run(table, "now", line);
    add_measured_run(table, "advised", (RunLine){"after.json", NULL, line.seed, line.exact, line.slos});
    for (guint i = 0; i < tune->runners_up->len; i++) {
        line.overrides = g_array_index(tune->runners_up, TuneAlternative, i).edits;
        add_measured_run(table, "a runner-up", line);
    }
    page_runs(page, "The runs", table);
}

bool tune_report(StudyReport *report, OutDir *out, const Tune *tune, const View *view, GError **error)
{
    Page *page = report->page;
    g_autofree char *answer = tune_describe_answer(tune, view);
    g_autoptr(Caveats) caveats = caveats_of_answer(tune);
    study_report_verdict(report, tune_succeeds(tune), answer);
    study_report_tell_caveats(report, caveats);
    tune_add_json(report->json, tune);
    tell_listed(page, "`check` still finds errors that tuning does not end", tune_errors_left(tune));
    if (tune->changes->len > 0) {
        tell_lines(page, tune);
        tell_needs(page, tune);
    }
    if (!tune->is_confirmed)
        return true;
    if (tune->changes->len > 0) {
        page_heading(page, "Before and after");
        tell_figures(page, tune, view);
        tell_costs(page, tune);
    }
    if (tune->changes->len > 1 && tune->side_runs > 0)
        tell_worth(page, tune);
    tell_alternatives(page, tune, tune->runners_up,
                      "Runners-up, against the advice; they have not been through the drills");
    tell_alternatives(page, tune, tune->turned_down, "Turned down");
    tell_method(page, tune);
    tell_measured_runs(page, tune, view);
    return out == NULL || (save_measured(out, "before.json", tune->before, error) &&
                           save_measured(out, "after.json", tune->after, error));
}
