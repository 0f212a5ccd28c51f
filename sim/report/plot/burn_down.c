#include "report/plot/burn_down.h"

#include "engine/units.h"
#include "report/plot/time_axis.h"

#include <math.h>

enum { MOST_BANDS = 6, BURN_LEFT = 110, BURN_WIDTH = CANVAS_WIDTH - BURN_LEFT - 40 };

static const int BAND_COLOURS[MOST_BANDS] = {COLOUR_BLUE,   COLOUR_ORANGE, COLOUR_GREEN,
                                             COLOUR_PURPLE, COLOUR_SKY,    0x999999};

/* How the picture is laid out. The last band also takes the causes for which there is none. */
typedef struct BurnLayout {
    BudgetCause ranked[BUDGET_CAUSE_COUNT];
    int causes;
    int bands;
    double budget; /* in records; 0 if the picture counts late records upward instead */
    Micros unit;
    const char *unit_name;
} BurnLayout;

static BurnLayout lay_burn_out(const BurnDown *picture, const RunResult *result)
{
    const Micros duration = result->lineup->duration;
    const double allowed = isnan(picture->allowed) ? picture->allowed_window : picture->allowed;
    BurnLayout layout = {.unit = duration > 3 * DAY      ? DAY
                                 : duration > 3 * HOUR   ? HOUR
                                 : duration > 5 * MINUTE ? MINUTE
                                                         : SECOND};
    layout.unit_name = layout.unit == DAY      ? "days"
                       : layout.unit == HOUR   ? "hours"
                       : layout.unit == MINUTE ? "minutes"
                                               : "seconds";
    layout.causes = budget_rank_causes(&result->budget, layout.ranked);
    layout.bands = MIN(layout.causes, MOST_BANDS);
    layout.budget = isnan(allowed) ? 0 : floor(allowed * result->metrics[METRIC_PRODUCED] * (1 + 1e-12));
    return layout;
}

static double height_of_spending(const BurnLayout *layout, double late)
{
    return layout->budget > 0 ? 100 * (1 - late / layout->budget) : late;
}

/* Each row has a time, the edge before the first band, and the far edge of each band. */
static int write_bands(Canvas *canvas, const BurnLayout *layout, const RunResult *result)
{
    const GArray *steps = result->budget.steps;
    const int block = canvas_block(canvas, "time start, then the far edge of each cause's band");
    double spent[MOST_BANDS] = {0};
    for (guint i = 0; i <= steps->len; i++) {
        const BudgetStep *step = i > 0 ? &g_array_index(steps, BudgetStep, i - 1) : NULL;
        for (int place = 0; step != NULL && place < layout->causes; place++)
            spent[MIN(place, MOST_BANDS - 1)] += step->late[layout->ranked[place]];
        g_string_append_printf(canvas->data, "%.10g %.8g",
                               (double)(step != NULL ? step->until : result->lineup->warmup) /
                                   (double)layout->unit,
                               height_of_spending(layout, 0));
        double all = 0;
        for (int band = 0; band < layout->bands; band++) {
            all += spent[band];
            g_string_append_printf(canvas->data, " %.8g", height_of_spending(layout, all));
        }
        g_string_append_c(canvas->data, '\n');
    }
    return block;
}

static void begin_burn_panel(Canvas *canvas, const BurnLayout *layout, const RunResult *result, int height)
{
    enum { AXIS_DEPTH = 62 };
    canvas_place(canvas, (Frame){BURN_LEFT, canvas->top + 12, BURN_WIDTH, height});
    canvas->top += height + 12 + AXIS_DEPTH;
    const Lineup *shown = run_result_shown(result)->lineup;
    canvas_add(canvas, "set xrange [%.15g:%.15g]\nset xlabel 'arrival (%s)'\nset format y '%%.8g'\n",
               (double)shown->warmup / (double)layout->unit, (double)shown->duration / (double)layout->unit,
               layout->unit_name);
    if (shown->clock.known || shown->is_excerpt)
        time_axis_label(canvas, result->lineup, "arrival", shown->warmup, shown->duration, layout->unit);
    canvas_add(canvas, "set grid ytics linetype 1 linecolor rgb '#e4e4e4'\n");
}

static void draw_limit(Canvas *canvas, double height)
{
    canvas_add(canvas,
               "set arrow from graph 0, first %.10g to graph 1, first %.10g nohead front linewidth 2 "
               "dashtype 2 linecolor rgb '#%06x'\n",
               height, height, (unsigned)COLOUR_VERMILION);
}

static void draw_burning(Canvas *canvas, const BurnLayout *layout, const RunResult *result)
{
    const double end = height_of_spending(layout, result->metrics[METRIC_LATE]);
    const int block = write_bands(canvas, layout, result);
    begin_burn_panel(canvas, layout, result, 320);
    if (layout->budget > 0) {
        const double margin = 0.04 * (100 - fmin(end, 0));
        canvas_add(canvas, "set yrange [%.10g:%.10g]\nset ylabel 'budget left (%%)'\n", fmin(end, 0) - margin,
                   100 + margin);
        draw_limit(canvas, 0);
    } else {
        canvas_add(canvas, "set yrange [%.10g:%.10g]\nset ylabel 'late records so far'\n",
                   -0.02 * fmax(end, 1), 1.05 * fmax(end, 1));
    }
    canvas_begin_plot(canvas);
    for (int band = 0; band < layout->bands; band++)
        canvas_plot(canvas, block,
                    "using 1:%d:%d with filledcurves fillstyle solid 0.6 noborder fillcolor rgb '#%06x'",
                    band + 2, band + 3, (unsigned)BAND_COLOURS[band]);
    canvas_plot(canvas, block, "using 1:%d with lines linewidth 2 linecolor rgb 'black'", layout->bands + 2);
    canvas_end_plot(canvas);
}

static void draw_windows(Canvas *canvas, const BurnLayout *layout, const BurnDown *picture,
                         const RunResult *result)
{
    const GArray *steps = result->budget.steps;
    const int block = canvas_block(canvas, "time percent_late");
    Micros from = result->lineup->warmup;
    for (guint i = 0; i < steps->len; i++) {
        const BudgetStep *step = &g_array_index(steps, BudgetStep, i);
        g_string_append_printf(canvas->data, "%.10g %.8g\n%.10g %.8g\n", (double)from / (double)layout->unit,
                               100 * step->worst_share, (double)step->until / (double)layout->unit,
                               100 * step->worst_share);
        from = step->until;
    }
    const double top =
        100 * fmax(fmax(result->metrics[METRIC_LATE_SHARE_MAX], picture->allowed_window), 1e-6);
    begin_burn_panel(canvas, layout, result, 150);
    canvas_add(canvas, "set yrange [%.10g:%.10g]\nset ylabel 'late per %s (%%)'\n", -0.03 * top, 1.1 * top,
               units_exact(result->budget.window).text);
    if (!isnan(picture->allowed_window))
        draw_limit(canvas, 100 * picture->allowed_window);
    canvas_begin_plot(canvas);
    canvas_plot(canvas, block,
                "using 1:2 with filledcurves y1=0 fillstyle solid 0.4 noborder fillcolor rgb '#555555'");
    canvas_plot(canvas, block, "using 1:2 with lines linewidth 1.5 linecolor rgb 'black'");
    canvas_end_plot(canvas);
}

bool burn_down_draw(OutDir *out, const BurnDown *picture, const RunResult *result, GError **error)
{
    const BurnLayout layout = lay_burn_out(picture, result);
    g_autofree char *title = g_strconcat("Error budget of ", result->lineup->name, NULL);
    g_autoptr(GString) subtitle = g_string_new("");
    g_string_printf(subtitle, "%s of %s records missed the deadline of %s.",
                    units_count(result->metrics[METRIC_LATE]).text,
                    units_count(result->metrics[METRIC_PRODUCED]).text,
                    units_readable(result->budget.deadline).text);
    if (layout.budget > 0)
        g_string_append_printf(subtitle, " The whole run's budget is %s.", units_count(layout.budget).text);
    g_autoptr(Canvas) canvas = canvas_new(picture->name, title, subtitle->str);
    for (int band = 0; band < layout.bands; band++) {
        const bool is_rest = band == MOST_BANDS - 1 && layout.causes > MOST_BANDS;
        canvas_legend(canvas, is_rest ? "all other causes" : budget_cause_words(layout.ranked[band]),
                      LEGEND_BOX, BAND_COLOURS[band], "0.6");
    }
    if (layout.budget > 0 || !isnan(picture->allowed_window))
        canvas_legend(canvas, "the budget is used up", LEGEND_LINE, COLOUR_VERMILION,
                      "linewidth 2 dashtype 2");
    canvas_end_legend(canvas);
    draw_burning(canvas, &layout, result);
    if (result->budget.window > 0)
        draw_windows(canvas, &layout, picture, result);
    return canvas_draw(canvas, out, error);
}
