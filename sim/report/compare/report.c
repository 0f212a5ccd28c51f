#include "report/compare/report.h"

#include "report/compare/plot.h"
#include "report/compare/verdicts.h"
#include "report/page/prose.h"
#include "study/caveats/batch_fill.h"
#include "study/tables/csv.h"
#include "study/tables/run_columns.h"
#include "study/tables/summary_columns.h"

/* These metrics tell cases apart, and the gravest come first. */
static const Metric TELLING[] = {
    METRIC_DOUBLE_ASSIGNED, METRIC_LOST,        METRIC_FATAL_ERRORS,        METRIC_DUPLICATES,
    METRIC_LATENCY_P99_S,   METRIC_REBALANCES,  METRIC_UNOWNED_PARTITION_S, METRIC_SESSION_EXPIRIES,
    METRIC_POLL_TIMEOUTS,   METRIC_DRAIN_S,     METRIC_PARTITIONS_MOVED,    METRIC_IMBALANCE,
    METRIC_LAG_MAX,         METRIC_DEPLOY_MAX_S};

enum { MOST_IN_VERDICT = 3 };

static bool is_ever_above_zero(const Comparison *comparison, Metric metric)
{
    for (int i = 0; i < comparison->case_count; i++)
        if (comparison->cases[i].summary.metrics[metric].greatest > 0)
            return true;
    return false;
}

/* Returns a view of the targets and each --metric, and every telling metric that is not zero throughout. */
static View widen_view(const Comparison *comparison, const View *view)
{
    View wide = *view;
    wide.metric_count = view->criteria.target_count > 0 || view->metrics_chosen ? view->metric_count : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(TELLING); i++)
        if (is_ever_above_zero(comparison, TELLING[i]))
            view_show(&wide, TELLING[i]);
    return wide.metric_count > 0 ? wide : *view;
}

void compare_show_harm(const Comparison *comparison, View *view)
{
    static const Metric harms[] = {METRIC_DOUBLE_ASSIGNED, METRIC_LOST, METRIC_FATAL_ERRORS,
                                   METRIC_POLL_TIMEOUTS};
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++)
        if (is_ever_above_zero(comparison, harms[i]))
            view_show(view, harms[i]);
}

static bool differs(const Comparison *comparison, const ComparedCase *one, Metric metric)
{
    const Estimate *difference = &one->differences[metric];
    return difference->count == comparison->runs &&
           (comparison->runs > 1 ? difference_is_clear(difference) : difference->mean != 0);
}

static void append_changes(GString *text, const Comparison *comparison, const ComparedCase *one,
                           const View *view)
{
    const ComparedCase *first = comparison->cases;
    int told = 0;
    g_string_append_printf(text, "\"%s\"", one->label);
    for (int i = 0; i < view->metric_count && told < MOST_IN_VERDICT; i++) {
        const Metric metric = view->metrics[i];
        const Text before = figure(first->summary.metrics[metric].mean);
        const Text after = figure(one->summary.metrics[metric].mean);
        if (differs(comparison, one, metric) && !g_str_equal(before.text, after.text))
            g_string_append_printf(text, "%s %s from %s to %s", told++ == 0 ? " takes" : ",",
                                   metric_name(metric), before.text, after.text);
    }
    g_string_append(text, told > 0 ? "." : " makes no clear difference to the metrics shown.");
}

void compare_tell_failures(Page *page, const Comparison *comparison, const View *view)
{
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
         one++) {
        g_autofree char *why = describe_failures(view, &one->summary, NULL);
        if (!one->summary.passes)
            page_say(page, "\"%s\" fails: %s.", one->label, why);
    }
}

static bool is_about_batches(const Comparison *comparison)
{
    bool matters =
        batch_fill_matters_to_targets(comparison->criteria.targets, comparison->criteria.target_count);
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count; one++)
        for (guint i = 0; i < one->overrides->len; i++)
            matters |= batch_fill_matters_to_key(overrides_at(one->overrides, i)->text);
    return matters;
}

/* Returns how many cases pass although no batch filled, where a full one is a danger. */
static int gather_caveats(Caveats *caveats, const Comparison *comparison)
{
    int untested = 0;
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
         one++) {
        for (int run = 0; run < comparison->runs; run++)
            caveats_add(caveats, one->outcomes[run].caveats, one->label);
        g_autofree char *unfilled =
            one->summary.passes ? batch_fill_caveat(one->variant->scenario, one->summary.fullest_batch)
                                : NULL;
        untested += unfilled != NULL;
        if (unfilled == NULL && one->summary.passes && is_about_batches(comparison))
            unfilled = batch_fill_remark(one->variant->scenario, one->summary.fullest_batch);
        caveats_count(caveats, unfilled, comparison->runs, one->label);
    }
    return untested;
}

static void tell_verdict(StudyReport *report, const Comparison *comparison, const View *view)
{
    g_autofree char *notable = verdicts_of_cases(comparison);
    g_autoptr(GString) verdict = g_string_new(notable);
    g_autoptr(Caveats) caveats = caveats_new();
    const int untested = gather_caveats(caveats, comparison);
    g_autofree char *passing = describe_passing(view, "case");
    int passed = 0;
    g_string_append_printf(verdict, "Against \"%s\":", comparison->cases[0].label);
    for (int i = 1; i < comparison->case_count; i++)
        append_changes(g_string_append_c(verdict, ' '), comparison, &comparison->cases[i], view);
    for (int i = 0; i < comparison->case_count; i++)
        passed += comparison->cases[i].summary.passes;
    if (untested > 0)
        g_string_append_printf(verdict, " In %s no batch filled, and a full one is a danger there.",
                               prose_count(untested, "case").text);
    study_report_verdict(report, passed > 0 && untested == 0, verdict->str);
    study_report_tell_caveats(report, caveats);
    page_say(report->page,
             "%s of each case, on the same traffic and faults (seeds from %" G_GUINT64_FORMAT "). %s",
             prose_count(comparison->runs, "run").text, (guint64)comparison->seed, passing);
    compare_tell_failures(report->page, comparison, view);
}

void compare_tell_means(Page *page, const Comparison *comparison, const View *view, bool with_links)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "metric");
    for (int i = 0; i < comparison->case_count; i++) {
        table_cell(table, "%s", comparison->cases[i].label);
        if (with_links)
            table_link_heading(table, compare_anchor(i).text);
    }
    for (int row = 0; row < view->metric_count; row++) {
        table_row(table);
        table_cell(table, "%s", metric_name(view->metrics[row]));
        for (int i = 0; i < comparison->case_count; i++)
            table_cell(
                table, "%s",
                figure_estimate(&comparison->cases[i].summary.metrics[view->metrics[row]], comparison->runs)
                    .text);
    }
    table_row(table);
    table_cell(table, "runs that %s", view->criteria.target_count > 0 ? "pass" : "keep up");
    for (int i = 0; i < comparison->case_count; i++)
        table_cell(table, "%s", figure_share(comparison->cases[i].summary.passed, comparison->runs).text);
    table_row(table);
    table_cell(table, "verdict");
    for (int i = 0; i < comparison->case_count; i++)
        table_cell(table, "%s", verdicts_in_brief(&comparison->cases[i].summary).text);
    page_table(page, table);
    for (int i = 0; i < comparison->case_count; i++) {
        g_autofree char *outcomes = outcome_counts_describe(&comparison->cases[i].summary.outcomes);
        if (outcomes != NULL)
            page_say(page, "\"%s\" is %s.", comparison->cases[i].label, outcomes);
    }
}

static void tell_differences(Page *page, const Comparison *comparison, const View *view)
{
    g_autoptr(Table) table = table_new(1);
    g_autofree char *heading =
        g_strdup_printf("Differences from \"%s\", paired by seed", comparison->cases[0].label);
    table_cell(table, "metric");
    for (int i = 1; i < comparison->case_count; i++)
        table_cell(table, "%s", comparison->cases[i].label);
    for (int row = 0; row < view->metric_count; row++) {
        table_row(table);
        table_cell(table, "%s", metric_name(view->metrics[row]));
        for (int i = 1; i < comparison->case_count; i++) {
            const Estimate *difference = &comparison->cases[i].differences[view->metrics[row]];
            table_cell(table, "%s%s%s", difference_is_clear(difference) ? "* " : "",
                       difference->mean > 0 ? "+" : "", figure_estimate(difference, comparison->runs).text);
        }
    }
    page_heading(page, heading);
    page_table(page, table);
    page_say(page, "%s",
             comparison->runs > 1 ? "* The 95% interval leaves out 0. Of differences that are only chance, "
                                    "about 1 in 20 gets a star."
                                  : "One run cannot tell a difference from chance; add --runs.");
}

void compare_add_json(cJSON *json, const Comparison *comparison)
{
    cJSON_AddNumberToObject(json, "runs", comparison->runs);
    cJSON_AddNumberToObject(json, "seed", (double)comparison->seed);
    cJSON *cases = cJSON_AddArrayToObject(json, "cases");
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
         one++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "label", one->label);
        cJSON_AddItemToObject(item, "set", json_overrides(one->overrides));
        json_add_summary(item, &one->summary, NULL);
        json_add_estimates(item, "differences", one->differences);
        cJSON_AddItemToArray(cases, item);
    }
}

static char *runs_csv(const Comparison *comparison)
{
    GString *csv = g_string_new("case,seed,");
    csv_outcome_header(csv);
    csv_end_row(csv);
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
         one++) {
        for (int run = 0; run < comparison->runs; run++) {
            csv_text(csv, one->label);
            csv_number(csv, (double)comparison->seed + run);
            csv_outcome(csv, &one->outcomes[run]);
            csv_end_row(csv);
        }
    }
    return g_string_free(csv, FALSE);
}

static char *differences_csv(const Comparison *comparison)
{
    GString *csv = g_string_new("case,against,metric,pairs,mean,low,high\n");
    for (const ComparedCase *one = comparison->cases + 1; one < comparison->cases + comparison->case_count;
         one++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            csv_text(csv, one->label);
            csv_text(csv, comparison->cases[0].label);
            csv_text(csv, metric_name(metric));
            csv_number(csv, (double)one->differences[metric].count);
            csv_number(csv, one->differences[metric].mean);
            csv_number(csv, one->differences[metric].low);
            csv_number(csv, one->differences[metric].high);
            csv_end_row(csv);
        }
    }
    return g_string_free(csv, FALSE);
}

static bool write_tables(OutDir *out, const Comparison *comparison, GError **error)
{
    g_autofree char *runs = runs_csv(comparison);
    g_autofree char *differences = differences_csv(comparison);
    g_autoptr(GString) cases = g_string_new("case,");
    csv_summary_header(cases);
    csv_end_row(cases);
    for (int i = 0; i < comparison->case_count; i++) {
        csv_text(cases, comparison->cases[i].label);
        csv_summary(cases, &comparison->cases[i].summary, NULL);
        csv_end_row(cases);
    }
    return out_dir_write(out, "runs.csv", runs, error) &&
           out_dir_write(out, "cases.csv", cases->str, error) &&
           out_dir_write(out, "differences.csv", differences, error);
}

static void tell_cases(Page *page, const Comparison *comparison)
{
    g_autoptr(Table) table = table_new(2);
    table_cell(table, "case");
    table_cell(table, "sets");
    for (int i = 0; i < comparison->case_count; i++) {
        g_autofree char *sets = overrides_join(comparison->cases[i].overrides, " ");
        table_row(table);
        table_cell(table, "%s", comparison->cases[i].label);
        table_cell(table, "%s", sets[0] != '\0' ? sets : "nothing");
    }
    page_heading(page, "Cases");
    page_table(page, table);
}

bool compare_report(StudyReport *report, OutDir *out, const Comparison *comparison, const View *view,
                    const GPtrArray *timelines, GError **error)
{
    const View wide = widen_view(comparison, view);
    Page *page = report->page;
    tell_verdict(report, comparison, &wide);
    compare_add_json(report->json, comparison);
    if (out != NULL && !compare_plot_means(out, page, "cases", comparison->cases[0].variant->scenario->name,
                                           comparison, &wide, error))
        return false;
    page_heading(page, "Means, ± their 95% interval");
    compare_tell_means(page, comparison, &wide, true);
    tell_differences(page, comparison, &wide);
    page->medium = MEDIUM_HTML;
    tell_cases(page, comparison);
    return out == NULL || (compare_plot_timelines(out, page, comparison, timelines, error) &&
                           write_tables(out, comparison, error));
}
