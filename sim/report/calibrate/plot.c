#include "report/calibrate/plot.h"

#include "report/plot/canvas.h"

#include <math.h>

#define COLOUR_RUNS 0xcfe6f5

enum { PANEL_LEFT = 110, PANEL_HEIGHT = 280, BELOW_PANEL = 70 };

static void draw_gauge(Canvas *canvas, const Measured *measured, Gauge gauge, const GaugeRuns *runs)
{
    const Micros unit = measured->end > 3 * HOUR ? HOUR : measured->end > 5 * MINUTE ? MINUTE : SECOND;
    const int block = canvas_block(canvas, "time measured simulated least most");
    double top = 1;
    for (guint i = 0; i < measured->points[gauge]->len; i++) {
        const Measurement *point = measured_at(measured, gauge, i);
        g_string_append_printf(canvas->data, "%g %g %g %g %g\n",
                               (double)(point->from + point->to) / 2 / (double)unit, point->value,
                               runs->mean[i], runs->least[i], runs->most[i]);
        top = fmax(top, fmax(point->value, runs->most[i]));
    }
    const Frame frame = {PANEL_LEFT, canvas->top + CANVAS_LINE, CANVAS_WIDTH - PANEL_LEFT - 30, PANEL_HEIGHT};
    canvas_place(canvas, frame);
    canvas_add(canvas,
               "set xrange [0:%g]\nset yrange [0:%g]\nset format y '%%.10g'\nset grid ytics linecolor rgb "
               "'#dddddd'\n"
               "set xlabel '%s from the first row'\nset ylabel '%s'\n",
               (double)measured->end / (double)unit, 1.1 * top,
               unit == HOUR     ? "hours"
               : unit == MINUTE ? "minutes"
                                : "seconds",
               gauge == GAUGE_LAG ? "lag (records)" : "records consumed a second");
    canvas_begin_plot(canvas);
    canvas_plot(canvas, block, "using 1:4:5 with filledcurves fillstyle solid noborder linecolor rgb '#%06x'",
                (unsigned)COLOUR_RUNS);
    canvas_plot(canvas, block, "using 1:3 with lines linewidth 2 linecolor rgb '#%06x'",
                (unsigned)COLOUR_BLUE);
    canvas_plot(canvas, block, "using 1:2 with points pointtype 7 pointsize 0.6 linecolor rgb '#%06x'",
                (unsigned)COLOUR_VERMILION);
    canvas_end_plot(canvas);
    canvas->top = frame.top + frame.height + BELOW_PANEL;
}

bool calibration_plot_write(OutDir *out, Page *page, const Measured *measured, const Calibration *calibration,
                            const char *subtitle, GError **error)
{
    g_autoptr(Canvas) canvas = canvas_new("fit", "Measured against simulated", subtitle);
    canvas_legend(canvas, "measured", LEGEND_POINT, COLOUR_VERMILION, "pointtype 7");
    canvas_legend(canvas, "simulated, the mean of the runs", LEGEND_LINE, COLOUR_BLUE, "linewidth 2");
    canvas_legend(canvas, "from the least to the most of the runs", LEGEND_BOX, COLOUR_RUNS, "");
    canvas_end_legend(canvas);
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (measured->points[gauge]->len > 0)
            draw_gauge(canvas, measured, gauge, &calibration->chosen->gauges[gauge]);
    if (!canvas_draw(canvas, out, error))
        return false;
    page_picture(page, out, canvas->name,
                 "Where the scenario explains the series, the dots lie in or near the band.");
    return true;
}
