#include "report/plot/line_chart.h"

enum { FEWEST_RUNS_FOR_SPREAD = 10 };

/* Curves differ in shape too, so that colour is never the only difference. The number of gnuplot's hollow
 * shape is one below that of its filled one. */
static const struct {
    int colour;
    int filled;
} STYLES[MOST_CURVES] = {{COLOUR_BLUE, 7}, {COLOUR_ORANGE, 5}, {COLOUR_GREEN, 9}, {COLOUR_PURPLE, 13},
                         {COLOUR_SKY, 11}, {0x000000, 15},     {0x888888, 7}};

static const Summary *summary_at(const Curve *curve, guint index)
{
    return (const Summary *)(const void *)((const char *)curve->first + index * curve->stride);
}

/* Each target has two ends, of which one is mostly infinite. The end of a target on another metric is NaN. */
static double target_end(const LineChart *chart, int end)
{
    const Bound *target = &chart->view->criteria.targets[end / 2];
    return target->metric != chart->metric ? (double)NAN : end % 2 == 0 ? target->least : target->greatest;
}

static int target_ends(const LineChart *chart)
{
    return 2 * chart->view->criteria.target_count;
}

void line_chart_measure(LineChart *chart)
{
    for (int curve = 0; curve < chart->curve_count; curve++) {
        for (guint i = 0; i < chart->x->values->len; i++) {
            const Summary *summary = summary_at(&chart->curves[curve], i);
            const Estimate *estimate = &summary->metrics[chart->metric];
            if (isnan(mean_to_draw(summary, chart->metric)))
                continue;
            extent_add(&chart->extent, estimate->mean);
            extent_add(&chart->extent, fmax(estimate->p95, fmin(estimate->high, 2 * estimate->greatest)));
        }
    }
    for (int end = 0; end < target_ends(chart); end++)
        extent_add(&chart->extent, target_end(chart, end));
}

void line_chart_legend(const LineChart *chart, Canvas *canvas, char *const *labels)
{
    const int colour = chart->curve_count > 1 ? 0x555555 : COLOUR_BLUE;
    for (int curve = 0; curve < chart->curve_count && chart->curve_count > 1; curve++) {
        g_autofree char *style = g_strdup_printf("pointtype %d", STYLES[curve].filled);
        canvas_legend(canvas, labels[curve], LEGEND_POINT, STYLES[curve].colour, style);
    }
    canvas_end_legend(canvas);
    canvas_legend(canvas, view_word(chart->view, true), LEGEND_POINT, colour, "pointtype 7");
    canvas_legend(canvas, view_word(chart->view, false), LEGEND_POINT, colour, "pointtype 6");
    canvas_legend(canvas, "95% interval of the mean", chart->x->numeric ? LEGEND_BOX : LEGEND_LINE, colour,
                  chart->x->numeric ? "0.4" : "linewidth 2");
    if (chart->curve_count == 1 && chart->x->numeric)
        canvas_legend(canvas, "middle 90% of runs (given 10 or more)", LEGEND_BOX, colour, "0.15");
    if (chart->view->criteria.target_count > 0)
        canvas_legend(canvas, "target", LEGEND_LINE, COLOUR_VERMILION, "linewidth 2 dashtype 2");
    canvas_end_legend(canvas);
}

/* Returns the foot of the axis. */
static double set_y(const LineChart *chart, Canvas *canvas)
{
    const Extent *extent = &chart->extent;
    const bool logarithmic = extent->least > 0 && extent_is_wide(extent);
    const double top = extent->greatest > 0 ? extent->greatest : 1;
    const double foot = logarithmic ? extent->least / 1.6 : -0.03 * top;
    canvas_add(canvas, "%sset logscale y\nset yrange [%.10g:%.10g]\nset format y '%s'\nset ylabel '%s'\n",
               logarithmic ? "" : "un", foot, top * (logarithmic ? 1.6 : 1.08),
               top >= 1e6 && extent->least_positive >= 1 ? "%.1s%c" : "%.8g",
               metric_label(chart->metric).text);
    canvas_add(canvas, "set grid ytics linetype 1 linecolor rgb '#e4e4e4'\n");
    for (int end = 0; end < target_ends(chart); end++)
        if (isfinite(target_end(chart, end)))
            canvas_add(canvas,
                       "set arrow from graph 0, first %.10g to graph 1, first %.10g nohead front linewidth 2 "
                       "dashtype 2 linecolor rgb '#%06x'\n",
                       target_end(chart, end), target_end(chart, end), (unsigned)COLOUR_VERMILION);
    return logarithmic ? foot : 0;
}

static int write_curve(const LineChart *chart, Canvas *canvas, int curve, double foot)
{
    const int block = canvas_block(canvas, "x mean low high p5 p95 passes");
    const double shift = chart->x->numeric ? 0 : 0.6 * ((curve + 0.5) / chart->curve_count - 0.5);
    bool in_gap = false;
    for (guint i = 0; i < chart->x->values->len; i++) {
        const Summary *summary = summary_at(&chart->curves[curve], i);
        const Estimate *e = &summary->metrics[chart->metric];
        const bool missing = isnan(mean_to_draw(summary, chart->metric));
        const bool has_spread = summary->runs >= FEWEST_RUNS_FOR_SPREAD;
        /* One blank line breaks the curve; a second would end the block. */
        if (!missing)
            g_string_append_printf(canvas->data, "%s%.14g %.6g %.6g %.6g %.6g %.6g %d\n", in_gap ? "\n" : "",
                                   chart->x->positions[i] + shift, e->mean, fmax(fmin(e->low, e->mean), foot),
                                   fmax(e->high, e->mean), fmax(has_spread ? e->p5 : e->mean, foot),
                                   has_spread ? fmax(e->p95, foot) : e->mean, summary->passes);
        in_gap = missing;
    }
    return block;
}

static void plot_curve(const LineChart *chart, Canvas *canvas, int curve, int block)
{
    const unsigned colour = (unsigned)STYLES[curve].colour;
    const char *band = "with filledcurves fillstyle transparent solid";
    const double size = chart->x->values->len > 40 ? 0.7 : 0.85;
    if (chart->x->numeric && chart->curve_count == 1)
        canvas_plot(canvas, block, "using 1:5:6 %s 0.15 noborder fillcolor rgb '#%06x'", band, colour);
    if (chart->x->numeric) {
        canvas_plot(canvas, block, "using 1:3:4 %s %g noborder fillcolor rgb '#%06x'", band,
                    chart->curve_count > 1 ? 0.18 : 0.3, colour);
        canvas_plot(canvas, block, "using 1:2 with lines linewidth 1.5 linecolor rgb '#%06x'", colour);
    } else {
        canvas_plot(canvas, block,
                    "using 1:2:3:4 with yerrorbars pointtype -1 linewidth 2 linecolor rgb '#%06x'", colour);
    }
    canvas_plot(canvas, block, "using 1:2 with points pointsize %g pointtype %d linecolor rgb 'white'", size,
                STYLES[curve].filled);
    for (int passes = 0; passes <= 1; passes++)
        canvas_plot(
            canvas, block,
            "using 1:($7 == %d ? $2 : NaN) with points pointsize %g pointtype %d linecolor rgb '#%06x'",
            passes, size, STYLES[curve].filled - 1 + passes, colour);
}

void line_chart_draw(const LineChart *chart, Canvas *canvas, Frame frame)
{
    int blocks[MOST_CURVES] = {0};
    canvas_place(canvas, frame);
    key_scale_set_x(chart->x, canvas, frame.width);
    const double foot = set_y(chart, canvas);
    for (int curve = 0; curve < chart->curve_count; curve++)
        blocks[curve] = write_curve(chart, canvas, curve, foot);
    canvas_begin_plot(canvas);
    for (int curve = chart->curve_count - 1; curve >= 0; curve--)
        plot_curve(chart, canvas, curve, blocks[curve]);
    canvas_end_plot(canvas);
}
