#include "report/sweep/report.h"

#include "report/out/names.h"
#include "report/page/command_line.h"
#include "report/page/prose.h"
#include "report/sweep/plot.h"
#include "scenario/json/json.h"
#include "scenario/override/derive.h"

enum { MOST_TEXT_ROWS = 100, MOST_HTML_ROWS = 1000 };

static void add_sweep_json(cJSON *json, const Sweep *sweep)
{
    cJSON_AddNumberToObject(json, "runs", (double)sweep->runs);
    cJSON_AddNumberToObject(json, "seed", (double)sweep->seed);
    cJSON *keys = cJSON_AddArrayToObject(json, "keys");
    for (guint i = 0; i < sweep->axes->len; i++)
        cJSON_AddItemToArray(keys, cJSON_CreateString(sweep_axis(sweep, i)->key));
}

static void add_points_json(cJSON *json, const Points *points)
{
    const Sweep *sweep = points->sweep;
    cJSON_AddNumberToObject(json, "points_passing", (double)points->passing);
    cJSON_AddNumberToObject(json, "points_refused", (double)points->refused);
    cJSON_AddNumberToObject(json, "points_untested", (double)points->untested);
    cJSON_AddNumberToObject(json, "points_with_no_batch_filled",
                            (double)(points->untested + points->safely_unfilled));
    cJSON_AddNumberToObject(json, "points_omitted", (double)(points->count - points->kept->len));
    cJSON *list = cJSON_AddArrayToObject(json, "points");
    for (guint number = 0; number < points->kept->len; number++) {
        const Point *point = &g_array_index(points->kept, Point, number);
        cJSON *item = cJSON_CreateObject();
        cJSON *values = cJSON_AddObjectToObject(item, "values");
        for (guint i = 0; i < sweep->axes->len; i++)
            cJSON_AddStringToObject(values, sweep_axis(sweep, i)->key, sweep_value(sweep, number, i));
        json_add_summary(item, &point->summary, point->refusal);
        cJSON_AddBoolToObject(item, "untested", point->is_untested);
        cJSON_AddItemToArray(list, item);
    }
}

static char *headline_of(const Points *points, const View *view)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%s of %s %s", units_count((double)points->passing).text,
                    prose_count((double)points->count, "point").text,
                    points->passing == 1              ? view_word(view, true)
                    : view->criteria.target_count > 0 ? "pass"
                                                      : "keep up");
    if (points->untested > 0)
        g_string_append_printf(text, ", but at %s no batch filled, and a full one is a danger there",
                               prose_count((double)points->untested, "point").text);
    int told = 0;
    for (VerdictCode code = 0; verdict_is_notable(code); code++)
        if (points->by_gravest_run[code] > 0)
            g_string_append_printf(text, "%s %s at %s", told++ == 0 ? ". The worst run is" : ",",
                                   verdict_word(code),
                                   prose_count((double)points->by_gravest_run[code], "point").text);
    g_autofree char *passing = describe_passing(view, "point");
    g_string_append_printf(text, ". %s", passing);
    return g_string_free(text, FALSE);
}

static void tell_verdict(StudyReport *report, const Points *points, const View *view)
{
    const Sweep *sweep = points->sweep;
    g_autofree char *headline = headline_of(points, view);
    study_report_verdict(report, points->passing > 0 && points->untested == 0, headline);
    study_report_tell_caveats(report, points->caveats);
    if (points->safely_unfilled > 0)
        page_say(report->page,
                 "No batch filled at %s where a full one would take less than half of the poll limit on "
                 "average. A "
                 "backlog of max.poll.records for each partition (--set backlog=N), with no warm-up, would "
                 "test it.",
                 prose_count((double)points->safely_unfilled, points->untested > 0 ? "other point" : "point")
                     .text);
    page_say(report->page, "%s at each point, with the same seeds from %" G_GUINT64_FORMAT " on. %s",
             prose_count((double)sweep->runs, "run").text, (guint64)sweep->seed,
             sweep->runs > 1 ? "Figures are means, ± their 95% interval."
                             : "One run shows no spread; add --runs.");
    if (view->criteria.target_count == 0)
        page_say(report->page, "Add --slo to judge latency, duplicates or any other metric.");
    if (points->behind > 0)
        page_say(report->page, "At %s some run does not keep up, and figures there depend on the duration.",
                 prose_count((double)points->behind, "point").text);
    if (points->refused > 0)
        page_say(report->page, "%s refused. The first: %s.",
                 prose_count((double)points->refused, "point").text,
                 points->first_refusal != NULL ? points->first_refusal : "");
}

static void add_point_row(Table *table, const Points *points, guint number, const View *view,
                          bool with_spread)
{
    const Point *point = &g_array_index(points->kept, Point, number);
    const Summary *summary = &point->summary;
    table_row(table);
    for (guint i = 0; i < points->sweep->axes->len; i++)
        table_cell(table, "%s", sweep_value(points->sweep, number, i));
    table_cell(table, "%s%s", describe_briefly(view, summary), point->is_untested ? ", untested" : "");
    if (summary_is_refused(summary))
        return;
    table_cell(table, "%s", verdicts_in_brief(summary).text);
    table_cell(table, "%s", figure_share(summary->passed, summary->runs).text);
    table_cell(table, "%s", figure_share(summary->with_rebalance, summary->runs).text);
    for (int i = 0; i < view->metric_count; i++) {
        const Estimate *estimate = &summary->metrics[view->metrics[i]];
        table_cell(table, "%s", figure_estimate(estimate, summary->runs).text);
        if (with_spread)
            table_cell(table, "%s / %s / %s", figure(estimate->p5).text, figure(estimate->p50).text,
                       figure(estimate->p95).text);
    }
}

static void add_point_command(Table *table, const Sweep *sweep, guint number)
{
    g_autoptr(Overrides) overrides = sweep_overrides(sweep, number, NULL);
    g_autofree char *command =
        command_for_report((RunLine){STUDIED_FILE, overrides, sweep->seed, sweep->exact, sweep->played_for});
    table_command(table, command);
}

static Table *points_table(const Points *points, const View *view, guint most_rows, bool for_html)
{
    const bool with_spread = for_html && points->sweep->runs > 1;
    Table *table = table_new(points->sweep->axes->len + 2);
    for (guint i = 0; i < points->sweep->axes->len; i++)
        table_cell(table, "%s", sweep_axis(points->sweep, i)->key);
    table_cell(table, "verdict");
    table_cell(table, "worst run");
    table_cell(table, "%s", view->criteria.target_count > 0 ? "pass" : "keep up");
    table_cell(table, "rebalance");
    for (int i = 0; i < view->metric_count; i++) {
        table_cell(table, "%s", metric_name(view->metrics[i]));
        if (with_spread)
            table_cell(table, "p5 / p50 / p95");
    }
    if (for_html)
        table_cell(table, "its first run");
    for (guint number = 0; number < MIN(points->kept->len, most_rows); number++) {
        add_point_row(table, points, number, view, with_spread);
        if (for_html && !summary_is_refused(&g_array_index(points->kept, Point, number).summary))
            add_point_command(table, points->sweep, number);
    }
    return table;
}

static void tell_points(Page *page, const Points *points, const View *view, bool for_html)
{
    const guint most_rows = for_html ? MOST_HTML_ROWS : MOST_TEXT_ROWS;
    g_autoptr(Table) table = points_table(points, view, most_rows, for_html);
    if (points->kept->len == 0) {
        page_say(page, "Past %s points there is no table or picture; --out saves every point in points.csv.",
                 units_count(MOST_POINTS_KEPT).text);
        return;
    }
    page_table(page, table);
    if (for_html)
        page_explain_commands(page);
    page_say(page, "Percentages are shares of runs.%s",
             document_value(points->sweep->document, in_scenario(), "warmup").kind == VALUE_UNSET
                 ? " Without a \"warmup\", forming the group counts as a rebalance."
                 : "");
    if (points->kept->len > most_rows)
        page_say(page, "These are the first %u points; --out saves them all in points.csv.", most_rows);
}

bool sweep_report(StudyReport *report, OutDir *out, const Points *points, const View *view, bool with_json,
                  GError **error)
{
    Page *page = report->page;
    tell_verdict(report, points, view);
    add_sweep_json(report->json, points->sweep);
    if (with_json)
        add_points_json(report->json, points);
    page->medium = MEDIUM_TEXT;
    tell_points(page, points, view, false);
    page->medium = MEDIUM_HTML;
    g_autofree char *scenario = json_format(points->sweep->document->json);
    if (out != NULL && !(out_dir_write(out, STUDIED_FILE, scenario, error) &&
                         sweep_plot_write(out, page, points, view, error)))
        return false;
    page_heading(page, "Points");
    tell_points(page, points, view, true);
    return true;
}

void shard_report(StudyReport *report, const Sweep *sweep)
{
    g_autofree char *verdict =
        g_strdup_printf("Shard %d/%d is done, with %s of the sweep's %s.", sweep->shard, sweep->shard_count,
                        units_count((double)sweep_shard_size(sweep)).text,
                        prose_count((double)(sweep_point_count(sweep) * sweep->runs), "run").text);
    study_report_verdict(report, true, verdict);
    page_say(report->page,
             "When all are done, `rebalsim merge DIR... --out DIR` makes the tables and pictures.");
    add_sweep_json(report->json, sweep);
    cJSON_AddNumberToObject(report->json, "shard", sweep->shard);
    cJSON_AddNumberToObject(report->json, "shards", sweep->shard_count);
}
