#include "report/timeline_plot.h"

#include "report/gnuplot.h"
#include "report/story.h"
#include "report/timeline_layout.h"

#include <string.h>

void timeline_scale_include(TimelineScale *scale, const Scenario *scenario, const RunResult *result)
{
    *scale = (TimelineScale){MAX(scale->duration, scenario->duration), MAX(scale->records, 4),
                             MAX(scale->left, 100)};
    panel_widen_for_labels(scale, scenario, &result->timeline->consumers, false);
    panel_widen_for_labels(scale, scenario, &result->timeline->lanes, true);
    for (guint i = 0; i < result->series->len; i++) {
        const SeriesPoint *point = &g_array_index(result->series, SeriesPoint, i);
        scale->records = MAX(scale->records, MAX(point->lag, point->unprocessed));
    }
}

/* A line through every panel where each generation begins, numbered where there is room. */
static void add_generations(Plot *plot)
{
    const GArray *episodes = plot->result->episodes;
    const double pixels_per_us =
        (double)(WIDTH - plot->left - RIGHT_MARGIN) / (double)plot->picture->scale.duration;
    const bool few = plot->result->metrics[METRIC_REBALANCES] <= 40;
    const int y = plot->top + GENERATIONS_HEIGHT;
    bool marked[WIDTH] = {0};
    int free_from = 0;
    plot_add_text(plot, "generation", plot->left - 10, y - 14, "right");
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (!episode_is_rebalance(episode))
            continue;
        const int x = plot->left + (int)((double)episode->joined_at * pixels_per_us);
        if (marked[x])
            continue;
        marked[x] = true;
        g_string_append_printf(
            plot->commands,
            "set arrow from screen %.5f,%.5f to screen %.5f,%.5f nohead linecolor rgb '#555555'\n",
            (double)x / WIDTH, plot_screen_y(plot, y - 6), (double)x / WIDTH, plot_screen_y(plot, y + 4));
        if (few)
            g_string_append_printf(plot->marks,
                                   "set arrow from first %.8g, graph 0 to first %.8g, graph 1 nohead front "
                                   "dashtype 3 linecolor rgb '#555555'\n",
                                   micros_to_seconds(episode->joined_at) / plot->unit_s,
                                   micros_to_seconds(episode->joined_at) / plot->unit_s);
        g_autofree char *number = g_strdup_printf("%d", episode->generation);
        const int half_width = (int)strlen(number) * CHARACTER_WIDTH / 2 + 2;
        if (x - half_width >= free_from) {
            plot_add_text(plot, number, x, y - 14, "center");
            free_from = x + half_width;
        }
    }
    g_string_append(plot->commands, plot->marks->str);
    plot->top += GENERATIONS_HEIGHT;
}

static void add_heading(Plot *plot)
{
    g_autofree char *verdict = story_headline(plot->scenario, plot->result);
    g_autofree char *name =
        g_utf8_substring(plot->picture->title, 0, MIN(g_utf8_strlen(plot->picture->title, -1), 100));
    g_string_append_printf(
        plot->commands,
        "unit = %g\nset multiplot\nset lmargin at screen %.5f\nset rmargin at screen %.5f\n"
        "set xrange [0:%.10g]\nset border 15 linecolor rgb '#999999'\nset tics textcolor rgb 'black'\nunset "
        "xtics\n",
        plot->unit_s, (double)plot->left / WIDTH, 1 - (double)RIGHT_MARGIN / WIDTH,
        micros_to_seconds(plot->picture->scale.duration) / plot->unit_s);
    plot_add_text(plot, name, 16, 20, "font bold");
    plot_add_text(plot, verdict, 16, 42, "");
    plot->top = HEADING_HEIGHT;
}

static bool rate_varies(const Scenario *scenario)
{
    bool varies = false;
    for (int topic = 0; topic < scenario->topic_count; topic++)
        varies |= traffic_varies(&scenario->topics[topic].traffic);
    return varies;
}

/* The scenario's rate rather than the records drawn from it, as the mean over each column. */
static bool add_arrivals(Plot *plot, OutDir *out, GError **error)
{
    const Scenario *scenario = plot->scenario;
    g_autofree char *file = g_strconcat(plot->picture->name, "-arrivals.dat", NULL);
    g_autoptr(GString) data = g_string_new("# time_s records_per_s\n");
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
        g_string_append_printf(data, "%.8g %.6g\n", micros_to_seconds(from + to) / 2, rate);
    }
    plot_add_text(plot, "Records written a second", plot->left, plot->top + LEGEND_HEIGHT - 13, "font bold");
    plot->top += LEGEND_HEIGHT;
    plot_place_panel(plot, ARRIVALS_HEIGHT);
    g_string_append_printf(
        plot->commands,
        "set yrange [0:%.6g]\nunset ytics\nset ytics out nomirror textcolor rgb 'black' format '%%.0f' (0, "
        "%.0f)\n"
        "plot '%s' using ($1/unit):2 with filledcurves y=0 linecolor rgb '#bbbbbb' notitle\nunset label\n",
        1.08 * highest, highest, file);
    return out_dir_write(out, file, data->str, error);
}

static void add_lag(Plot *plot, const char *unit_name)
{
    const int64_t highest = plot->picture->scale.records;
    plot_add_text(plot, "Records", plot->left, plot->top + LEGEND_HEIGHT - 13, "font bold");
    int x = plot_add_legend_entry(plot, "lag (not yet committed)", COLOUR_BLUE, plot->left + 100);
    plot_add_legend_entry(plot, "not yet processed", 0xf5d28a, x);
    plot->top += LEGEND_HEIGHT;
    plot_place_panel(plot, LAG_HEIGHT);
    g_string_append_printf(
        plot->commands,
        "set xtics out nomirror textcolor rgb 'black'\nset xlabel 'time (%s)'\nset yrange [0:%.10g]\nunset "
        "ytics\n"
        "set ytics out nomirror textcolor rgb 'black' autofreq format '%s'\nset grid ytics linecolor rgb "
        "'#dddddd' linetype 1\n"
        "set datafile separator comma\n"
        "plot '%s' using (column('time_s')/unit):'unprocessed' with filledcurves y=0 linecolor rgb "
        "'#f5d28a' notitle, \\\n"
        "     '' using (column('time_s')/unit):'lag' with lines linewidth 2 linecolor rgb '#%06x' notitle\n"
        "set datafile separator whitespace\nunset multiplot\n",
        unit_name, 1.08 * (double)highest, highest >= 1000000000 ? "%g" : "%.0f", plot->picture->series_file,
        (unsigned)COLOUR_BLUE);
}

bool timeline_plot_write(OutDir *out, const TimelinePlot *picture, const Scenario *scenario,
                         const RunResult *result, GError **error)
{
    g_autoptr(GString) commands = g_string_new("");
    g_autoptr(GString) marks = g_string_new("");
    const Micros unit = picture->scale.duration > 5 * HOUR      ? HOUR
                        : picture->scale.duration > 10 * MINUTE ? MINUTE
                                                                : SECOND;
    Plot plot = {.picture = picture,
                 .scenario = scenario,
                 .result = result,
                 .commands = commands,
                 .marks = marks,
                 .left = picture->scale.left,
                 .unit_s = micros_to_seconds(unit)};
    const Raster *consumers = &result->timeline->consumers;
    const Raster *partitions = &result->timeline->lanes;
    plot.height = HEADING_HEIGHT + GENERATIONS_HEIGHT + 3 * LEGEND_HEIGHT + panel_height(consumers) +
                  panel_height(partitions) + LAG_HEIGHT + AXIS_HEIGHT +
                  (rate_varies(scenario) ? LEGEND_HEIGHT + ARRIVALS_HEIGHT : 0);
    add_heading(&plot);
    add_generations(&plot);
    const bool written = panel_add(&plot, out, consumers, false, error) &&
                         panel_add(&plot, out, partitions, true, error) &&
                         (!rate_varies(scenario) || add_arrivals(&plot, out, error));
    add_lag(&plot, unit == HOUR ? "hours" : unit == MINUTE ? "minutes" : "seconds");
    return written && gnuplot_draw(out, &(Picture){picture->name, WIDTH, plot.height, commands}, error);
}
