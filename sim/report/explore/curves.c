#include "report/explore/curves.h"

#include "observe/judge/checks.h"
#include "report/explore/columns.h"
#include "report/story/marks.h"

enum { MOST_CURVE_STEPS = 4000, FEWEST_CURVE_STEPS = 240, MOST_TOPICS_DRAWN = 6 };

/* A series, of which so many steps are taken as one. Its first point stands alone, as it ends no step. */
typedef struct CurveSteps {
    const SeriesPoint *points;
    guint count;
    guint stride;
} CurveSteps;

/* The last of the points that are taken together with `first`. */
static guint last_with(CurveSteps steps, guint first)
{
    return first == 0 ? 0 : MIN(first + steps.stride, steps.count) - 1;
}

static cJSON *add_curve_panel(cJSON *panels, const char *title, const char *unit)
{
    cJSON *panel = cJSON_CreateObject();
    cJSON_AddStringToObject(panel, "title", title);
    cJSON_AddStringToObject(panel, "unit", unit);
    cJSON_AddArrayToObject(panel, "lines");
    cJSON_AddArrayToObject(panel, "targets");
    cJSON_AddItemToArray(panels, panel);
    return panel;
}

static cJSON *add_named(cJSON *panel, const char *list, const char *name)
{
    cJSON *item = cJSON_CreateObject();
    json_add_visible(item, "name", name);
    cJSON_AddItemToArray(cJSON_GetObjectItem(panel, list), item);
    return item;
}

/* `place` is that of a CountRange in a SeriesStep. */
static void add_ranges(cJSON *panel, const char *name, CurveSteps steps, size_t place)
{
    cJSON *line = add_named(panel, "lines", name);
    Column least = column_begin();
    Column most = column_begin();
    for (guint first = 0; first < steps.count; first = last_with(steps, first) + 1) {
        CountRange all = {INT64_MAX, INT64_MIN};
        for (guint i = first; i <= last_with(steps, first); i++) {
            const CountRange *range = (const void *)((const char *)&steps.points[i].step + place);
            all = (CountRange){MIN(all.least, range->least), MAX(all.most, range->most)};
        }
        column_add(&least, all.least);
        column_add(&most, all.most);
    }
    column_end(&least, line, "least");
    column_end(&most, line, "most");
}

/* `place` is that of a member of StepLatency. A step in which no record was finished gets null. */
static void add_latencies(cJSON *panel, const char *name, CurveSteps steps, size_t place)
{
    cJSON *values = cJSON_AddArrayToObject(add_named(panel, "lines", name), "most");
    for (guint first = 0; first < steps.count; first = last_with(steps, first) + 1) {
        double most_s = NAN;
        for (guint i = first; i <= last_with(steps, first); i++)
            most_s =
                fmax(most_s, *(const double *)(const void *)((const char *)&steps.points[i].latency + place));
        cJSON_AddItemToArray(values, isnan(most_s) ? cJSON_CreateNull()
                                                   : cJSON_CreateNumber(round(most_s * 1e5) / 100));
    }
}

static void add_latency_panel(cJSON *panels, const ShownRun *run, CurveSteps steps)
{
    static const char *const targets[] = {"target for p50", "target for p99", "target for all"};
    const double deadline_s = micros_to_seconds(run->result->budget.deadline);
    cJSON *panel = add_curve_panel(panels, "Latency", "ms");
    add_latencies(panel, "p99", steps, offsetof(StepLatency, p99_s));
    add_latencies(panel, "p50", steps, offsetof(StepLatency, p50_s));
    add_latencies(panel, "slowest record", steps, offsetof(StepLatency, max_s));
    if (deadline_s > 0)
        cJSON_AddNumberToObject(add_named(panel, "targets", "deadline"), "value", 1000 * deadline_s);
    for (guint i = 0; run->checks != NULL && i < run->checks->len; i++) {
        const Bound *bound = &g_array_index(run->checks, Check, i).bound;
        if (metric_is_latency(bound->metric) && bound->greatest > 0 &&
            bound->greatest < micros_to_seconds(366 * DAY))
            cJSON_AddNumberToObject(
                add_named(panel, "targets", targets[bound->metric - METRIC_LATENCY_P50_S]), "value",
                1000 * bound->greatest);
    }
}

static void add_rate_panel(cJSON *panels, CurveSteps steps, int groups)
{
    Column rates = column_begin();
    column_add(&rates, 0);
    for (guint first = 1; first < steps.count; first = last_with(steps, first) + 1) {
        const SeriesPoint *start = &steps.points[first - 1];
        const SeriesPoint *end = &steps.points[last_with(steps, first)];
        const double length_s = micros_to_seconds(MAX(end->at - start->at, 1));
        column_add(&rates, llround((double)(end->produced - start->produced) / length_s));
    }
    cJSON *panel =
        add_curve_panel(panels,
                        groups > 1 ? "Records written a second, counted for each group that reads them"
                                   : "Records written a second",
                        "a second");
    column_end(&rates, add_named(panel, "lines", "written a second"), "most");
}

static int64_t most_topic_lag(const Timeline *timeline, int topic, guint first, guint last)
{
    int64_t most = 0;
    for (guint i = first; i <= last; i++)
        most = MAX(most, *timeline_topic_lag(timeline, (int)i, topic));
    return most;
}

static void add_topic_panel(cJSON *panels, const RunResult *result, CurveSteps steps)
{
    const Timeline *timeline = result->timeline;
    cJSON *panel = add_curve_panel(
        panels, timeline->topics > MOST_TOPICS_DRAWN ? "Lag of the worst topics" : "Lag by topic", "records");
    g_autofree int64_t *peaks = g_new0(int64_t, (size_t)timeline->topics);
    for (int topic = 0; topic < timeline->topics; topic++)
        peaks[topic] = most_topic_lag(timeline, topic, 0, steps.count - 1);
    for (int drawn = 0; drawn < MIN(timeline->topics, MOST_TOPICS_DRAWN); drawn++) {
        int worst = 0;
        for (int topic = 1; topic < timeline->topics; topic++)
            worst = peaks[topic] > peaks[worst] ? topic : worst;
        peaks[worst] = -1;
        Column most = column_begin();
        for (guint first = 0; first < steps.count; first = last_with(steps, first) + 1)
            column_add(&most, most_topic_lag(timeline, worst, first, last_with(steps, first)));
        column_end(&most, add_named(panel, "lines", result->lineup->topics[worst].name), "most");
    }
}

static void add_mark_list(cJSON *json, const RunResult *result)
{
    const RunResult *shown = run_result_shown(result);
    const Micros end = timeline_end(result->timeline);
    cJSON *marks = cJSON_AddArrayToObject(json, "marks");
    for (guint i = 0; i < shown->marks->len; i++) {
        const Mark *mark = &g_array_index(shown->marks, Mark, i);
        if (mark->until < result->timeline->from || mark->at > end)
            continue;
        g_autofree char *text = story_mark(result->lineup, mark);
        cJSON *item = cJSON_CreateObject();
        json_add_time(item, "from", mark->at);
        json_add_time(item, "to", MIN(mark->until, end));
        json_add_visible(item, "text", text);
        cJSON_AddItemToArray(marks, item);
    }
    json_add_time(json, "marksUntil", MIN(shown->marked_until, end));
}

void explorer_add_curves(cJSON *json, const ShownRun *run, int halvings)
{
    const GArray *series = run->result->timeline->series;
    const guint most = MAX((guint)MOST_CURVE_STEPS >> halvings, FEWEST_CURVE_STEPS);
    cJSON *panels = cJSON_AddArrayToObject(json, "curves");
    add_mark_list(json, run->result);
    if (series->len < 2) {
        cJSON_AddArrayToObject(json, "at");
        return;
    }
    const CurveSteps steps = {&g_array_index(series, SeriesPoint, 0), series->len,
                              (series->len - 2) / most + 1};
    Column at = column_begin();
    for (guint first = 0; first < steps.count; first = last_with(steps, first) + 1)
        column_add_time(&at, steps.points[last_with(steps, first)].at);
    column_end(&at, json, "at");
    if (run->result->timeline->rates != NULL)
        add_rate_panel(panels, steps, run->result->lineup->group_count);
    add_ranges(add_curve_panel(panels, "Pods", "pods"), "pods", steps, offsetof(SeriesStep, pods));
    add_latency_panel(panels, run, steps);
    cJSON *lag = add_curve_panel(panels, "Lag", "records");
    add_ranges(lag, "lag", steps, offsetof(SeriesStep, lag));
    add_ranges(lag, "not yet processed", steps, offsetof(SeriesStep, unprocessed));
    if (run->result->timeline->topics > 1)
        add_topic_panel(panels, run->result, steps);
}
