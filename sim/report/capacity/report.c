#include "report/capacity/report.h"

#include "report/capacity/answer.h"
#include "report/capacity/assumptions.h"
#include "report/capacity/data.h"
#include "report/capacity/plot.h"
#include "report/capacity/wording.h"
#include "report/page/prose.h"
#include "study/capacity/searches.h"

static void tell_headroom(Page *page, const CapacityReview *review)
{
    const double rate = sized_service_peak_rate(review->service);
    if (review->headroom > 0)
        page_say(page, "With %s, those conditions hold up to %s today's peak, or %s records a second.",
                 prose_count(review->pods, "pod").text, traffic_factor(review->headroom).text,
                 figure(rate * review->headroom / TODAYS_TRAFFIC).text);
}

/* An event that fails while the consumers have this much time to spare is not failing for want of partitions.
 */
#define ROOMY_LOAD 0.7

static bool event_sets_ceiling(const CapacityReview *review)
{
    const double load = fmax(review->work.load, review->work.dependency_load);
    return (review->ceiling_binding == CONDITION_DEPLOY || review->ceiling_binding == CONDITION_CRASH) &&
           review->work.load > 0 && load * review->ceiling / TODAYS_TRAFFIC < ROOMY_LOAD;
}

static void tell_ceiling(Page *page, const CapacityReview *review)
{
    const Undivided *work = &review->work;
    const ObstacleKind kind = obstacle_to_growth(work);
    const Text factor = traffic_factor(review->ceiling);
    if (review->ceiling == MOST_TRAFFIC)
        page_say(page, "The partitions set no limit below %s today's peak.", factor.text);
    else if (event_sets_ceiling(review))
        page_say(page,
                 "More pods help up to about %s today's peak. Beyond that, %s misses the targets even with a "
                 "consumer for each partition. "
                 "The busiest partition of %s would fill its consumer only at %s.",
                 factor.text, condition_label(&review->service->question, review->ceiling_binding).text,
                 work->topic->name,
                 traffic_factor((int)fmin(TODAYS_TRAFFIC / work->load, MOST_TRAFFIC)).text);
    else if (kind == OBSTACLE_DEPENDENCY)
        page_say(page,
                 "More pods help up to about %s today's peak. The limit is then %s, which is %s busy today.",
                 factor.text, work->dependency->name, percent_of(work->dependency_load).text);
    else if (kind == OBSTACLE_HOT_PARTITION)
        page_say(
            page,
            "More pods help up to about %s today's peak. The limit is then the hot partition of %s, which "
            "gets %s of its records and keeps one consumer %s busy today.",
            factor.text, work->topic->name, percent_of(work->share).text, percent_of(work->load).text);
    else
        page_say(
            page,
            "More pods help up to about %s today's peak. The limit is then the %d partitions of %s, each of "
            "which keeps one consumer %s busy today.",
            factor.text, traffic_most_partitions(&work->topic->traffic), work->topic->name,
            percent_of(work->load).text);
}

static void tell_points(Page *page, const CapacityReview *review)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "traffic");
    table_cell(table, "records a second");
    table_cell(table, "pods for the peak alone");
    table_cell(table, review->met == review->asked ? "for every condition" : "for all that can be met");
    for (const GrowthPoint *point = review->growth; point < review->growth + review->growth_count; point++) {
        table_row(table);
        table_cell(table, "%s",
                   point->traffic == TODAYS_TRAFFIC ? "today" : traffic_factor(point->traffic).text);
        table_cell(table, "%s",
                   figure(sized_service_peak_rate(review->service) * point->traffic / TODAYS_TRAFFIC).text);
        table_cell(table, "%s", point->steady > 0 ? units_count(point->steady).text : "none");
        table_cell(table, "%s", point->all > 0 ? units_count(point->all).text : "none");
    }
    page_table(page, table);
    page_say(page, "The rows other than today's are estimates, from two runs of each size.");
}

static bool tell_growth(Page *page, OutDir *out, const CapacityReview *review, GError **error)
{
    if (review->headroom == 0 && review->ceiling == 0)
        return true;
    page_heading(page, "Room to grow");
    tell_headroom(page, review);
    if (review->ceiling > 0)
        tell_ceiling(page, review);
    if (review->growth_count == 0)
        return true;
    if (out != NULL && !capacity_plot_write(out, page, review, error))
        return false;
    tell_points(page, review);
    return true;
}

static void add_cost_row(Table *table, const char *label, const Probe *probe)
{
    table_row(table);
    table_cell(table, "%s", label);
    table_cell(table, "%s", figure(probe->summary.metrics[METRIC_CONSUMER_HOURS].mean).text);
    table_cell(table, "%.0f of %.0f", (double)probe->summary.passed, (double)probe->summary.runs);
    table_cell(table, "%s", probe_in_brief(probe).text);
    table_cell(table, "%s", verdicts_in_brief(&probe->summary).text);
}

static void tell_cost(Page *page, const CapacityReview *review)
{
    const Scenario *scenario = review->service->scenario;
    if (review->fixed == NULL)
        return;
    page_heading(page, "Cost");
    if (review->autoscaled == NULL) {
        page_say(page,
                 "A fixed size takes %s pod-hours a day. There is no autoscaler to compare it with; --set "
                 "autoscale/max=N adds one.",
                 units_count(24.0 * review->pods * review->service->entries->len).text);
        return;
    }
    const double ratio = review->autoscaled->summary.metrics[METRIC_CONSUMER_HOURS].mean /
                         review->fixed->summary.metrics[METRIC_CONSUMER_HOURS].mean;
    if (!isnan(ratio))
        page_say(page,
                 "Over the scenario's %s, the autoscaler takes %.0f%% %s pod-hours than the fixed size, and "
                 "%s the targets. It faces only the scenario's own events, and not the conditions above.",
                 units_readable(scenario->duration - scenario->warmup).text, 100 * fabs(ratio - 1),
                 ratio < 1 ? "fewer" : "more", review->autoscaled->passes ? "meets" : "misses");
    g_autoptr(Table) table = table_new(1);
    g_autofree char *fixed = g_strdup_printf("fixed at %d", review->pods);
    static const char *const headings[] = {"size", "pod-hours", "runs that pass", "the worst run", "verdict"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_cell(table, "%s", headings[i]);
    add_cost_row(table, fixed, review->fixed);
    add_cost_row(table, "the autoscaler", review->autoscaled);
    page_table(page, table);
}

static void tell_method(Page *page, const CapacityReview *review)
{
    const SizedService *service = review->service;
    const Micros period = shortest_period(service);
    page_say(page,
             "Each condition is played at the peak of %s records a second, for %s or as long as its event "
             "takes. A crash kills the busiest pod, and the others must catch up without it.",
             figure(sized_service_peak_rate(service)).text, units_readable(service->window).text);
    if (service->whole->duration > service->scenario->duration)
        page_say(page, "That peak of the traffic's curve comes after the scenario's end.");
    if (period > 0)
        page_say(page, "The error budget is that of %s, %s, and one deploy or one crash may spend all of it.",
                 units_readable(period).text,
                 period == service->scenario->budget_window ? "the target's window"
                                                            : "the scenario's length after its warm-up");
    const Probe *deploy = review->needs[CONDITION_DEPLOY].chosen;
    const Probe *crash = review->needs[CONDITION_CRASH].chosen;
    if (period > 0 && period != service->scenario->budget_window && deploy != NULL && crash != NULL &&
        MAX(deploy->measured, crash->measured) > period)
        page_say(
            page,
            "That is too short for the events, so a deploy has the budget of %s, and a crash that of %s.",
            units_readable(deploy->measured).text, units_readable(crash->measured).text);
    if (service->entries->len > 1 && service->scenario->group_count > 1)
        page_say(page, "Every entry gets the same number of pods. To size one alone, name it with --entry.");
}

bool capacity_report(StudyReport *report, OutDir *out, const CapacityReview *review, const View *view,
                     bool is_interrupted, GError **error)
{
    capacity_tell_answer(report, review, view, is_interrupted);
    capacity_add_json(report->json, review, view);
    if (!tell_growth(report->page, out, review, error))
        return false;
    tell_cost(report->page, review);
    page_heading(report->page, "Assumptions");
    tell_method(report->page, review);
    assumptions_tell(report, review);
    return out == NULL || capacity_save_conditions(out, report->page, review, error);
}
