#include "report/timeline_plot.h"

#include "report/story.h"
#include "report/timeline_panels.h"

#include <string.h>

/* In pixels. */
enum { LEAST_LEFT_MARGIN = 100, RIGHT_MARGIN = 30, ARRIVALS_HEIGHT = 70, LAG_HEIGHT = 150, AXIS_HEIGHT = 68 };

enum { MOST_GENERATION_LINES = 40 };

#define COLOUR_UNPROCESSED 0xf5d28a
#define COLOUR_WARMUP 0xe8e8e8

void timeline_scale_include(TimelineScale *scale, const Scenario *scenario, const RunResult *result)
{
    const int left = MAX(panel_label_breadth(scenario, result->timeline), LEAST_LEFT_MARGIN);
    *scale = (TimelineScale){MAX(scale->duration, scenario->duration), MAX(scale->records, 4),
                             MAX(scale->left, left)};
    for (guint i = 0; i < result->series->len; i++) {
        const SeriesPoint *point = &g_array_index(result->series, SeriesPoint, i);
        scale->records = MAX(scale->records, MAX(point->lag, point->unprocessed));
    }
}

/* A line through every panel where each generation begins, numbered where there is room. */
static void add_generations(const Plot *plot, const RunResult *result)
{
    Canvas *canvas = plot->canvas;
    const int y = canvas->top + CANVAS_LINE;
    bool marked[CANVAS_WIDTH] = {0};
    int free_from = 0;
    canvas_text(canvas, "generation", plot->left - 10, y - 14, "right");
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        if (!episode_is_rebalance(episode))
            continue;
        const int x = plot->left + (int)((double)episode->joined_at / (double)plot->duration * plot->width);
        if (marked[x])
            continue;
        marked[x] = true;
        canvas_add(canvas,
                   "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead linecolor rgb '#555555'\n",
                   x, y - 6, x, y + 4);
        if (result->metrics[METRIC_REBALANCES] <= MOST_GENERATION_LINES)
            g_string_append_printf(
                plot->marks,
                "set arrow from screen X(%d), graph 0 to screen X(%d), graph 1 nohead front "
                "dashtype 3 linecolor rgb '#555555'\n",
                x, x);
        g_autofree char *number = g_strdup_printf("%d", episode->generation);
        const int half_width = (int)strlen(number) * CANVAS_CHARACTER / 2 + 2;
        if (x - half_width >= free_from) {
            canvas_text(canvas, number, x, y - 14, "center");
            free_from = x + half_width;
        }
    }
    canvas->top = y;
}

static bool rate_varies(const Scenario *scenario)
{
    bool varies = false;
    for (int topic = 0; topic < scenario->topic_count; topic++)
        varies |= traffic_varies(&scenario->topics[topic].traffic);
    return varies;
}

/* The scenario's rate rather than the records drawn from it, as the mean over each column. */
static void add_arrivals(const Plot *plot)
{
    const Scenario *scenario = plot->scenario;
    Canvas *canvas = plot->canvas;
    const int rates = canvas_block(canvas, "time_s records_per_s");
    double highest = 1;
    for (int column = 0; column < TIMELINE_COLUMNS; column++) {
        const Micros from = scenario->duration * column / TIMELINE_COLUMNS;
        const Micros to = MAX(scenario->duration * (column + 1) / TIMELINE_COLUMNS, from + 1);
        double rate = 0;
        for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count;
             topic++)
            rate += (traffic_mass(&topic->traffic, to) - traffic_mass(&topic->traffic, from)) /
                    micros_to_seconds(to - from);
        highest = MAX(highest, rate);
        g_string_append_printf(canvas->data, "%.8g %.6g\n", micros_to_seconds(from + to) / 2, rate);
    }
    panel_begin(plot, "Records written a second");
    panel_place(plot, ARRIVALS_HEIGHT);
    canvas_add(canvas, "set yrange [0:%.6g]\nset ytics scale 0.5 format '%%.0f' (0, %.0f)\n", 1.08 * highest,
               highest);
    canvas_begin_plot(canvas);
    canvas_plot(canvas, rates, "using ($1/unit):2 with filledcurves y=0 linecolor rgb '#bbbbbb'");
    canvas_end_plot(canvas);
}

static void add_lag(const Plot *plot, const TimelinePlot *picture)
{
    Canvas *canvas = plot->canvas;
    const double highest = (double)picture->scale.records;
    panel_begin(plot, "Records");
    canvas_legend(canvas, "lag (not yet committed)", LEGEND_LINE, COLOUR_BLUE, "linewidth 2");
    canvas_legend(canvas, "not yet processed", LEGEND_BOX, COLOUR_UNPROCESSED, "");
    if (plot->scenario->warmup > 0) {
        canvas_legend(canvas, "warm-up, left out of the metrics", LEGEND_BOX, COLOUR_WARMUP, "");
        canvas_add(
            canvas,
            "set object rectangle from graph 0,0 to first %.6f/unit, graph 1 back fillstyle solid noborder "
            "fillcolor rgb '#%06x'\n",
            micros_to_seconds(plot->scenario->warmup), (unsigned)COLOUR_WARMUP);
    }
    panel_place(plot, LAG_HEIGHT);
    canvas_add(canvas, "set xtics out nomirror scale 0.5 textcolor rgb 'black'\nset xlabel 'time (%s)'\n",
               plot->unit == HOUR     ? "hours"
               : plot->unit == MINUTE ? "minutes"
                                      : "seconds");
    canvas_add(canvas,
               "set yrange [0:%.10g]\nset ytics scale 0.5 autofreq format '%s'\n"
               "set grid ytics linecolor rgb '#dddddd' linetype 1\n",
               1.08 * highest, highest >= 1e9 ? "%g" : "%.0f");
    canvas_add(canvas,
               "set datafile separator comma\n"
               "plot '%s' using (column('time_s')/unit):'unprocessed' with filledcurves y=0 linecolor rgb "
               "'#%06x', \\\n"
               "     '' using (column('time_s')/unit):'lag' with lines linewidth 2 linecolor rgb '#%06x'\n"
               "set datafile separator whitespace\n",
               picture->series_file, (unsigned)COLOUR_UNPROCESSED, (unsigned)COLOUR_BLUE);
    canvas->top += AXIS_HEIGHT;
}

bool timeline_plot_write(OutDir *out, const TimelinePlot *picture, const Scenario *scenario,
                         const RunResult *result, GError **error)
{
    g_autofree char *verdict = story_headline(scenario, result);
    g_autoptr(Canvas) canvas = canvas_new(picture->name, picture->title, verdict);
    g_autoptr(GString) marks = g_string_new("");
    const Micros duration = picture->scale.duration;
    const Plot plot = {.canvas = canvas,
                       .scenario = scenario,
                       .marks = marks,
                       .left = picture->scale.left,
                       .width = CANVAS_WIDTH - picture->scale.left - RIGHT_MARGIN,
                       .duration = duration,
                       .unit = duration > 5 * HOUR      ? HOUR
                               : duration > 10 * MINUTE ? MINUTE
                                                        : SECOND};
    canvas_add(canvas, "unit = %.1f\nset xrange [0:%.10g]\nset border 15\nunset xtics\n",
               micros_to_seconds(plot.unit), (double)duration / (double)plot.unit);
    add_generations(&plot, result);
    panel_add_rows(&plot, result->timeline);
    if (rate_varies(scenario))
        add_arrivals(&plot);
    add_lag(&plot, picture);
    return canvas_draw(canvas, out, error);
}
