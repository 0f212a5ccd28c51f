/* The panels of a timeline that show amounts. A step of a long run can hold many rises and falls, so each is
 * drawn as the band from its least to its most, and never as a sample. */
#include "observe/judge/checks.h"
#include "report/page/prose.h"
#include "report/plot/timeline_panels.h"

#include <math.h>
#include <string.h>

/* In pixels. */
enum { SMALL_HEIGHT = 70, LATENCY_HEIGHT = 130, LAG_HEIGHT = 150 };

/* No run is this long. */
#define LONGEST_DRAWN_S 1e9

#define COLOUR_UNPROCESSED 0xf5d28a
#define COLOUR_WARMUP 0xe8e8e8
#define COLOUR_PALE_GREY 0xbbbbbb
#define COLOUR_DARK_GREY 0x555555

static void plot_band(Canvas *canvas, int block, int least, int most, int colour)
{
    canvas_plot(canvas, block,
                "using ($1/unit):%d:%d with filledcurves fillstyle solid noborder linecolor rgb '#%06x'",
                least, most, (unsigned)colour);
    canvas_plot(canvas, block, "using ($1/unit):%d with lines linecolor rgb '#%06x'", most, (unsigned)colour);
}

static void plot_area(Canvas *canvas, int block, int column, int colour)
{
    canvas_plot(canvas, block, "using ($1/unit):%d with filledcurves y=0 linecolor rgb '#%06x'", column,
                (unsigned)colour);
}

static void begin_small_panel(const Plot *plot, const char *title, double highest)
{
    panel_begin(plot, title);
    plot->canvas->legend_x =
        MAX(plot->canvas->legend_x, plot->left + ((int)strlen(title) + 3) * CANVAS_CHARACTER);
    canvas_legend(plot->canvas, "least to most in each step", LEGEND_BOX, COLOUR_DARK_GREY, "");
    panel_place(plot, SMALL_HEIGHT);
    canvas_add(plot->canvas, "set yrange [0:%.6g]\nset ytics scale 0.5 format '%%.0f' (0, %.0f)\n",
               1.08 * highest, highest);
    canvas_begin_plot(plot->canvas);
}

void panel_add_rate(const Plot *plot, const Timeline *timeline)
{
    Canvas *canvas = plot->canvas;
    const RateRange *ranges = timeline->rates;
    if (ranges == NULL)
        return;
    const int block = canvas_block(canvas, "time_s least_records_per_s most_records_per_s");
    double highest = 1;
    for (int column = 0; column < TIMELINE_COLUMNS; column++) {
        highest = fmax(highest, ranges[column].most);
        for (int edge = column; edge <= column + 1; edge++)
            g_string_append_printf(canvas->data, "%.12g %.6g %.6g\n",
                                   micros_to_seconds(timeline_column_start(timeline, edge)),
                                   ranges[column].least, ranges[column].most);
    }
    begin_small_panel(plot, "Records written a second", highest);
    plot_area(canvas, block, 2, COLOUR_PALE_GREY);
    plot_band(canvas, block, 2, 3, COLOUR_DARK_GREY);
    canvas_end_plot(canvas);
}

/* The columns of the block that write_steps makes. */
enum { LAG_LEAST = 2, LAG_MOST, UNPROCESSED_MOST, PODS_LEAST, PODS_MOST, MEDIAN, P99, SLOWEST };

/* So many steps of a series that is finer than the picture are drawn as one, with the worst of each. */
static guint steps_drawn_as_one(const GArray *series)
{
    return (series->len + TIMELINE_COLUMNS - 1) / TIMELINE_COLUMNS;
}

static SeriesPoint merge_points(const SeriesPoint *first, const SeriesPoint *last)
{
    SeriesPoint all = *last;
    for (const SeriesPoint *point = first; point < last; point++) {
        count_range_include(&all.step.lag, point->step.lag.least);
        count_range_include(&all.step.lag, point->step.lag.most);
        count_range_include(&all.step.unprocessed, point->step.unprocessed.most);
        count_range_include(&all.step.pods, point->step.pods.least);
        count_range_include(&all.step.pods, point->step.pods.most);
        all.latency = (StepLatency){fmax(all.latency.p50_s, point->latency.p50_s),
                                    fmax(all.latency.p99_s, point->latency.p99_s),
                                    fmax(all.latency.max_s, point->latency.max_s)};
    }
    return all;
}

static int write_steps(Canvas *canvas, const GArray *series)
{
    const int block = canvas_block(
        canvas,
        "time_s lag_min lag_max unprocessed_max pods_min pods_max latency_p50_s latency_p99_s latency_max_s");
    const SeriesPoint *points = &g_array_index(series, SeriesPoint, 0);
    const guint stride = steps_drawn_as_one(series);
    for (guint i = 1; i < series->len; i += stride) {
        const SeriesPoint point = merge_points(&points[i], &points[MIN(i + stride, series->len) - 1]);
        const SeriesStep *step = &point.step;
        const bool has_latency = !isnan(point.latency.max_s);
        for (int edge = 0; edge < 2; edge++) {
            g_string_append_printf(canvas->data, "%.12g %.0f %.0f %.0f %.0f %.0f",
                                   micros_to_seconds(edge == 0 ? points[i - 1].at : point.at),
                                   (double)step->lag.least, (double)step->lag.most,
                                   (double)step->unprocessed.most, (double)step->pods.least,
                                   (double)step->pods.most);
            if (has_latency)
                g_string_append_printf(canvas->data, " %.6g %.6g %.6g", point.latency.p50_s,
                                       point.latency.p99_s, point.latency.max_s);
            g_string_append(canvas->data, has_latency ? "\n" : " NaN NaN NaN\n");
        }
    }
    return block;
}

static void add_pods(const Plot *plot, int block, int64_t most)
{
    begin_small_panel(plot, "Pods", (double)MAX(most, 1));
    plot_area(plot->canvas, block, PODS_LEAST, COLOUR_PALE_GREY);
    plot_band(plot->canvas, block, PODS_LEAST, PODS_MOST, COLOUR_DARK_GREY);
    canvas_end_plot(plot->canvas);
}

/* The deadline, and the strictest target for each metric of latency. Each is 0 if there is none. */
typedef struct LatencyTargets {
    double seconds[4];
} LatencyTargets;

static LatencyTargets add_targets_to_legend(Canvas *canvas, const RunResult *result, const GArray *checks)
{
    static const char *const names[] = {"deadline:", "target: p50 within", "target: p99 within",
                                        "target: all within"};
    LatencyTargets targets = {{micros_to_seconds(result->budget.deadline)}};
    for (guint i = 0; checks != NULL && i < checks->len; i++) {
        const Bound *bound = &g_array_index(checks, Check, i).bound;
        if (!metric_is_latency(bound->metric) || !(bound->greatest > 0 && bound->greatest < LONGEST_DRAWN_S))
            continue;
        double *target_s = &targets.seconds[1 + bound->metric - METRIC_LATENCY_P50_S];
        *target_s = *target_s > 0 ? fmin(*target_s, bound->greatest) : bound->greatest;
    }
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        g_autofree char *text = g_strdup_printf("%s %s", names[i], prose_seconds(targets.seconds[i]).text);
        g_autofree char *style = g_strdup_printf("linewidth 2 dashtype %d", 2 + i);
        if (targets.seconds[i] > 0)
            canvas_legend(canvas, text, LEGEND_LINE, COLOUR_VERMILION, style);
    }
    return targets;
}

/* Latencies span powers of ten, so the axis is logarithmic. It has tics at lengths that people think in. */
static void label_latencies(Canvas *canvas, double least_s, double most_s)
{
    static const Micros tics[] = {MILLISECOND, 10 * MILLISECOND, 100 * MILLISECOND, SECOND,
                                  10 * SECOND, MINUTE,           10 * MINUTE,       HOUR,
                                  10 * HOUR,   4 * DAY,          40 * DAY};
    const int count = (int)G_N_ELEMENTS(tics);
    int first = 0;
    while (first + 2 < count && micros_to_seconds(tics[first + 1]) <= least_s)
        first++;
    const double top_s = 1.5 * fmax(most_s, micros_to_seconds(tics[first + 1]));
    const int stride = top_s > 1e7 * micros_to_seconds(tics[first]) ? 2 : 1;
    canvas_add(canvas,
               "floor_s = %.6g\nset logscale y\nset yrange [floor_s/1.2:%.6g]\nset grid ytics linecolor rgb "
               "'#dddddd' linetype 1\nset ytics scale 0.5 (",
               micros_to_seconds(tics[first]), top_s);
    for (int i = first; i < count; i += stride)
        canvas_add(canvas, "%s'%s' %.6g", i > first ? ", " : "", units_readable(tics[i]).text,
                   micros_to_seconds(tics[i]));
    canvas_add(canvas, ")\n");
}

static void add_latency(const Plot *plot, const RunResult *result, const TimelinePlot *picture, int block)
{
    static const struct {
        const char *name;
        int column;
        int colour;
        const char *style;
    } lines[] = {{"slowest record", SLOWEST, 0x999999, "linewidth 1"},
                 {"p99", P99, 0x000000, "linewidth 1.5"},
                 {"p50", MEDIAN, COLOUR_SKY, "linewidth 2"}};
    Canvas *canvas = plot->canvas;
    double least_s = picture->scale.shortest_latency_s;
    double most_s = picture->scale.longest_latency_s;
    panel_begin(plot, "Latency");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        canvas_legend(canvas, lines[i].name, LEGEND_LINE, lines[i].colour, lines[i].style);
    const LatencyTargets targets = add_targets_to_legend(canvas, result, picture->checks);
    canvas_legend(canvas, "(of records as they finish)", LEGEND_BOX, 0xffffff, "");
    panel_place(plot, LATENCY_HEIGHT);
    for (int i = 0; i < (int)G_N_ELEMENTS(targets.seconds); i++) {
        const double target_s = targets.seconds[i];
        if (target_s == 0)
            continue;
        least_s = fmin(least_s, target_s);
        most_s = fmax(most_s, target_s);
        canvas_add(canvas,
                   "set arrow from graph 0, first %.10g to graph 1, first %.10g nohead front linewidth 2 "
                   "dashtype %d linecolor rgb '#%06x'\n",
                   fmax(target_s, 0.001), fmax(target_s, 0.001), 2 + i, (unsigned)COLOUR_VERMILION);
    }
    label_latencies(canvas, least_s, most_s);
    canvas_begin_plot(canvas);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        canvas_plot(canvas, block,
                    "using ($1/unit):($%d < floor_s ? floor_s : $%d) with lines %s linecolor rgb '#%06x'",
                    lines[i].column, lines[i].column, lines[i].style, (unsigned)lines[i].colour);
    canvas_end_plot(canvas);
    canvas_add(canvas, "unset logscale y\n");
}

static void add_lag(const Plot *plot, const RunResult *result, int block, double highest)
{
    Canvas *canvas = plot->canvas;
    const GArray *series = result->timeline->series;
    const Micros step = result->timeline->duration / MAX(series->len - 1, 1) * steps_drawn_as_one(series);
    g_autofree char *lag =
        g_strdup_printf("lag (not yet committed), least to most in each %s", units_readable(step).text);
    panel_begin(plot, "Records");
    canvas_legend(canvas, lag, LEGEND_BOX, COLOUR_BLUE, "");
    canvas_legend(canvas, "not yet processed", LEGEND_BOX, COLOUR_UNPROCESSED, "");
    if (plot->lineup->warmup > plot->from) {
        canvas_legend(canvas, "warm-up", LEGEND_BOX, COLOUR_WARMUP, "");
        canvas_add(
            canvas,
            "set object rectangle from graph 0,0 to first %.6f/unit, graph 1 back fillstyle solid noborder "
            "fillcolor rgb '#%06x'\n",
            micros_to_seconds(plot->lineup->warmup), (unsigned)COLOUR_WARMUP);
    }
    panel_place(plot, LAG_HEIGHT);
    panel_label_time(plot);
    canvas_add(canvas,
               "set yrange [0:%.10g]\nset ytics scale 0.5 autofreq format '%s'\n"
               "set grid ytics linecolor rgb '#dddddd' linetype 1\n",
               1.08 * highest, highest >= 1e9 ? "%g" : "%.0f");
    canvas_begin_plot(canvas);
    plot_area(canvas, block, UNPROCESSED_MOST, COLOUR_UNPROCESSED);
    plot_band(canvas, block, LAG_LEAST, LAG_MOST, COLOUR_BLUE);
    canvas_end_plot(canvas);
}

void panel_add_series(const Plot *plot, const RunResult *result, const TimelinePlot *picture)
{
    const int block = write_steps(plot->canvas, result->timeline->series);
    add_pods(plot, block, picture->scale.pods);
    add_latency(plot, result, picture, block);
    add_lag(plot, result, block, (double)picture->scale.records);
}
