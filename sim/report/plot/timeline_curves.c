/* The panels of a timeline that show amounts. A step of a long run can hold many rises and falls, so each is
 * drawn as the band from its least to its most, and never as a sample. */
#include "engine/units.h"
#include "report/plot/timeline_panels.h"

#include <math.h>
#include <string.h>

/* In pixels. */
enum { SMALL_HEIGHT = 70, LAG_HEIGHT = 150 };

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
            g_string_append_printf(canvas->data, "%.8g %.6g %.6g\n",
                                   micros_to_seconds(timeline_column_start(timeline, edge)),
                                   ranges[column].least, ranges[column].most);
    }
    begin_small_panel(plot, "Records written a second", highest);
    plot_area(canvas, block, 2, COLOUR_PALE_GREY);
    plot_band(canvas, block, 2, 3, COLOUR_DARK_GREY);
    canvas_end_plot(canvas);
}

/* The columns of the block that write_steps makes. */
enum { LAG_LEAST = 2, LAG_MOST, UNPROCESSED_MOST, PODS_LEAST, PODS_MOST };

static int write_steps(Canvas *canvas, const GArray *series)
{
    const int block = canvas_block(canvas, "time_s lag_min lag_max unprocessed_max pods_min pods_max");
    for (guint i = 1; i < series->len; i++) {
        const SeriesStep *step = &g_array_index(series, SeriesPoint, i).step;
        for (guint edge = i - 1; edge <= i; edge++)
            g_string_append_printf(canvas->data, "%.8g %.0f %.0f %.0f %.0f %.0f\n",
                                   micros_to_seconds(g_array_index(series, SeriesPoint, edge).at),
                                   (double)step->lag.least, (double)step->lag.most,
                                   (double)step->unprocessed.most, (double)step->pods.least,
                                   (double)step->pods.most);
    }
    return block;
}

static void add_pods(const Plot *plot, const RunResult *result, int block)
{
    int64_t most = 1;
    for (guint i = 0; i < result->series->len; i++)
        most = MAX(most, g_array_index(result->series, SeriesPoint, i).step.pods.most);
    begin_small_panel(plot, "Pods", (double)most);
    plot_area(plot->canvas, block, PODS_LEAST, COLOUR_PALE_GREY);
    plot_band(plot->canvas, block, PODS_LEAST, PODS_MOST, COLOUR_DARK_GREY);
    canvas_end_plot(plot->canvas);
}

static void add_lag(const Plot *plot, const RunResult *result, int block, double highest)
{
    Canvas *canvas = plot->canvas;
    g_autofree char *lag =
        g_strdup_printf("lag (not yet committed), least to most in each %s",
                        units_readable(plot->lineup->duration / MAX(result->series->len - 1, 1)).text);
    panel_begin(plot, "Records");
    canvas_legend(canvas, lag, LEGEND_BOX, COLOUR_BLUE, "");
    canvas_legend(canvas, "not yet processed", LEGEND_BOX, COLOUR_UNPROCESSED, "");
    if (plot->lineup->warmup > 0) {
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

void panel_add_series(const Plot *plot, const RunResult *result, int64_t most_records)
{
    const int block = write_steps(plot->canvas, result->series);
    if (result->operations->len > 0)
        add_pods(plot, result, block);
    add_lag(plot, result, block, (double)most_records);
}
