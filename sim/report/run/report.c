#include "report/run/report.h"

#include "report/explore/explorer.h"
#include "report/plot/burn_down.h"
#include "report/plot/timeline.h"
#include "report/run/summary.h"
#include "report/story/budget.h"
#include "report/story/story.h"
#include "report/study_report.h"

static void tell_metrics(Page *page, const RunResult *result)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "metric");
    table_cell(table, "value");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        table_row(table);
        table_cell(table, "%s", metric_label(metric).text);
        table_cell(table, "%s", figure(result->metrics[metric]).text);
    }
    page_heading(page, "Metrics");
    page_table(page, table);
}

static bool show_budget(Page *page, OutDir *out, const RunResult *result, const GArray *checks,
                        GError **error)
{
    const BurnDown picture = {"budget", story_allowed_share(checks, METRIC_LATE_SHARE),
                              story_allowed_share(checks, METRIC_LATE_SHARE_MAX)};
    if (result->budget.steps == NULL)
        return true;
    if (!burn_down_draw(out, &picture, result, error))
        return false;
    page_picture(page, out, picture.name, "The error budget as it burns down, by cause (budget.svg, .png)");
    return true;
}

bool run_report(Page *page, OutDir *out, const ShownRun *run, GError **error)
{
    const RunResult *result = run->result;
    const GArray *checks = run->checks;
    TimelinePlot picture = {.name = "timeline", .title = result->lineup->name, .checks = checks};
    g_autofree char *series = summary_series_csv(result);
    g_autofree char *headline = story_headline(result);
    g_autofree char *story = story_tell(result, checks);
    timeline_scale_fit(&picture.scale, result);
    if (!out_dir_write(out, "series.csv", series, error) || !timeline_draw(out, &picture, result, error))
        return false;
    page_verdict(page, checks_all_hold(checks) && result->verdict.code == VERDICT_HEALTHY, headline);
    page_picture(page, out, picture.name,
                 "Events, consumers, partitions, pods, latency and lag (timeline.svg, .png)");
    explorer_add(page, run, 1);
    if (!show_budget(page, out, result, checks, error))
        return false;
    page_heading(page, "What happened");
    page_code(page, story);
    tell_metrics(page, result);
    return true;
}
