#include "report/timeline_plot.h"

#include "report/gnuplot.h"
#include "report/story.h"

#include <string.h>

/* In pixels. */
enum {
    WIDTH = 1200,
    RIGHT_MARGIN = 30,
    CHARACTER_WIDTH = 8,
    LINE_HEIGHT = 16,
    HEADING_HEIGHT = 62,
    GENERATIONS_HEIGHT = 22,
    LEGEND_HEIGHT = 36,
    LAG_HEIGHT = 150,
    ARRIVALS_HEIGHT = 70,
    AXIS_HEIGHT = 68,
    TALLEST_ROW = 28,
    TALLEST_PANEL = 400,
    LONGEST_LABEL = 26,
};

#define COLOUR_NO_OWNER 0x333333

static const struct {
    const char *label;
    int colour;
} STATES[STATE_COUNT] = {
    [STATE_SPARE] = {"no partitions", 0xdddddd},
    [STATE_READING] = {"reading", 0x9ecae9},
    [STATE_JOINING] = {"joining", COLOUR_ORANGE},
    [STATE_BUSY] = {"away from poll", COLOUR_YELLOW},
    [STATE_EXPELLED] = {"expelled, still reading", COLOUR_PURPLE},
    [STATE_CUT_OFF] = {"cut off", COLOUR_GREEN},
    [STATE_PAUSED] = {"paused", 0x332288},
};

/* Pale, so that "none" and "two" stand out. */
static const int OWNER_COLOURS[] = {0x9ecae9, 0xb8e0c8, 0xf3e6b3, 0xd9cbe8, 0xcfe8f3, 0xdfe8c0, 0xe3d5c8};

typedef struct Plot {
    const TimelinePlot *picture;
    const Scenario *scenario;
    const RunResult *result;
    GString *commands;
    GString *marks;
    int height;
    int left;
    int top; /* of what comes next */
    double unit_s;
} Plot;

typedef struct Panel {
    const Raster *raster;
    bool of_partitions;
    char *file;
    GPtrArray *labels; /* by row */
} Panel;

static int panel_height(const Raster *raster)
{
    return raster->rows * CLAMP(TALLEST_PANEL / raster->rows, 1, TALLEST_ROW);
}

static char *shorten(char *label)
{
    if (g_utf8_strlen(label, -1) <= LONGEST_LABEL)
        return label;
    g_autofree char *whole = label;
    return g_strconcat("…", g_utf8_offset_to_pointer(whole, g_utf8_strlen(whole, -1) - LONGEST_LABEL + 1),
                       NULL);
}

static char *lane_name(const Scenario *scenario, int lane)
{
    const GroupSpec *group = scenario->groups;
    while (lane >= group->first_lane + group->lane_count)
        group++;
    int topic = group->topics.count - 1;
    while (lane - group->lane_shift[group->topics.topics[topic]] <
           scenario->topics[group->topics.topics[topic]].first_partition)
        topic--;
    g_autofree char *name =
        scenario_partition_name(scenario, lane - group->lane_shift[group->topics.topics[topic]]);
    return scenario->group_count > 1 ? g_strdup_printf("%s: %s", group->name, name) : g_steal_pointer(&name);
}

static char *row_label(const Scenario *scenario, const Raster *raster, int row, bool of_partitions)
{
    const int item = raster_first_item(raster, row);
    return shorten(of_partitions ? lane_name(scenario, item) : g_strdup(scenario->consumers[item].name));
}

static void widen_for_labels(TimelineScale *scale, const Scenario *scenario, const Raster *raster,
                             bool of_partitions)
{
    for (int row = 0; row < raster->rows; row++) {
        g_autofree char *label = row_label(scenario, raster, row, of_partitions);
        scale->left = MAX(scale->left, (int)g_utf8_strlen(label, -1) * CHARACTER_WIDTH + 24);
    }
}

void timeline_scale_include(TimelineScale *scale, const Scenario *scenario, const RunResult *result)
{
    *scale = (TimelineScale){MAX(scale->duration, scenario->duration), MAX(scale->records, 4),
                             MAX(scale->left, 100)};
    widen_for_labels(scale, scenario, &result->timeline->consumers, false);
    widen_for_labels(scale, scenario, &result->timeline->lanes, true);
    for (guint i = 0; i < result->series->len; i++) {
        const SeriesPoint *point = &g_array_index(result->series, SeriesPoint, i);
        scale->records = MAX(scale->records, MAX(point->lag, point->unprocessed));
    }
}

static Panel new_panel(const Plot *plot, const Raster *raster, bool of_partitions)
{
    Panel panel = {
        raster, of_partitions,
        g_strconcat(plot->picture->name, of_partitions ? "-partitions.dat" : "-consumers.dat", NULL),
        g_ptr_array_new_with_free_func(g_free)};
    for (int row = 0; row < raster->rows; row++)
        g_ptr_array_add(panel.labels, row_label(plot->scenario, raster, row, of_partitions));
    return panel;
}

static void clear_panel(const Panel *panel)
{
    g_free(panel->file);
    g_ptr_array_unref(panel->labels);
}

static int cell_colour(const Panel *panel, int32_t cell)
{
    if (!panel->of_partitions)
        return STATES[cell].colour;
    if (cell >= OWNER_NONE)
        return cell == OWNER_NONE ? COLOUR_NO_OWNER : COLOUR_VERMILION;
    return OWNER_COLOURS[(size_t)(cell - OWNER_FIRST) % G_N_ELEMENTS(OWNER_COLOURS)];
}

static void label_box(Plot *plot, int32_t cell, int row, int from, int to)
{
    const char *text = cell == OWNER_TWO    ? "two owners"
                       : cell == OWNER_NONE ? "no owner"
                                            : plot->scenario->consumers[cell - OWNER_FIRST].name;
    const double scale = micros_to_seconds(plot->scenario->duration) / plot->unit_s / TIMELINE_COLUMNS;
    g_autofree char *quoted = gnuplot_quote(text);
    const double share =
        (to - from) * scale * plot->unit_s / micros_to_seconds(plot->picture->scale.duration);
    if (share * (WIDTH - plot->left - RIGHT_MARGIN) > (int)strlen(text) * CHARACTER_WIDTH + 4)
        g_string_append_printf(plot->commands, "set label %s at %.6g,%d center front textcolor rgb '%s'\n",
                               quoted, (from + to) / 2.0 * scale, row,
                               cell >= OWNER_NONE ? "white" : "black");
}

/* Each run of like cells is one box. */
static char *panel_data(Plot *plot, const Panel *panel)
{
    const bool has_room =
        panel->of_partitions && panel_height(panel->raster) / panel->raster->rows >= LINE_HEIGHT;
    const double scale = micros_to_seconds(plot->scenario->duration) / TIMELINE_COLUMNS;
    GString *data = g_string_new("# from_s to_s row colour\n0 0 0 0xffffff\n");
    for (int row = 0; row < panel->raster->rows; row++) {
        const int32_t *cells = raster_row(panel->raster, row);
        for (int from = 0, to = 1; from < TIMELINE_COLUMNS; from = to++) {
            while (to < TIMELINE_COLUMNS && cells[to] == cells[from])
                to++;
            if (cells[from] == 0)
                continue;
            g_string_append_printf(data, "%.6g %.6g %d 0x%06x\n", from * scale, to * scale, row,
                                   (unsigned)cell_colour(panel, cells[from]));
            if (has_room)
                label_box(plot, cells[from], row, from, to);
        }
    }
    return g_string_free(data, FALSE);
}

static double screen_y(const Plot *plot, int pixels_down)
{
    return 1 - (double)pixels_down / plot->height;
}

static void place_panel(Plot *plot, int height)
{
    g_string_append_printf(plot->commands, "set tmargin at screen %.5f\nset bmargin at screen %.5f\n",
                           screen_y(plot, plot->top), screen_y(plot, plot->top + height));
    plot->top += height;
}

static void add_text(Plot *plot, const char *text, int x, int y, const char *style)
{
    g_autofree char *quoted = gnuplot_quote(text);
    g_string_append_printf(plot->commands, "set label %s at screen %.5f,%.5f %s\n", quoted, (double)x / WIDTH,
                           screen_y(plot, y), style);
}

/* Returns where the next entry goes. */
static int add_legend_entry(Plot *plot, const char *label, int colour, int x)
{
    const int y = plot->top + LEGEND_HEIGHT - 13;
    g_string_append_printf(plot->commands,
                           "set object rectangle from screen %.5f,%.5f to screen %.5f,%.5f noclip fillcolor "
                           "rgb '#%06x' fillstyle solid noborder\n",
                           (double)x / WIDTH, screen_y(plot, y + 6), (double)(x + 14) / WIDTH,
                           screen_y(plot, y - 6), (unsigned)colour);
    add_text(plot, label, x + 19, y, "");
    return x + 34 + (int)strlen(label) * (CHARACTER_WIDTH - 1);
}

static bool raster_has(const Raster *raster, int32_t cell)
{
    for (int i = 0; i < raster->rows * TIMELINE_COLUMNS; i++)
        if (raster->cells[i] == cell)
            return true;
    return false;
}

static void add_legend(Plot *plot, const Panel *panel)
{
    int x = plot->left + 100;
    add_text(plot, panel->of_partitions ? "Partitions" : "Consumers", plot->left,
             plot->top + LEGEND_HEIGHT - 13, "font bold");
    if (panel->of_partitions) {
        x = add_legend_entry(plot, "one owner, a pale colour each", OWNER_COLOURS[0], x);
        x = add_legend_entry(plot, "no running owner", COLOUR_NO_OWNER, x);
        x = add_legend_entry(plot, "two owners", COLOUR_VERMILION, x);
    }
    for (ConsumerState state = STATE_SPARE; state < STATE_COUNT && !panel->of_partitions; state++)
        if (raster_has(panel->raster, state))
            x = add_legend_entry(plot, STATES[state].label, STATES[state].colour, x);
    if (panel->raster->items > panel->raster->rows)
        add_text(plot, "(rows are shared, and show the worst)", x, plot->top + LEGEND_HEIGHT - 13, "");
    plot->top += LEGEND_HEIGHT;
}

static bool add_panel(Plot *plot, OutDir *out, const Panel *panel, GError **error)
{
    const int rows = panel->raster->rows;
    const int row_height = panel_height(panel->raster) / rows;
    g_autofree char *data = panel_data(plot, panel);
    add_legend(plot, panel);
    place_panel(plot, panel_height(panel->raster));
    g_string_append_printf(plot->commands, "set yrange [%d-0.5:-0.5]\nset ytics scale 0 (", rows);
    int step = (LINE_HEIGHT + row_height - 1) / row_height;
    step = step > 2 ? (step + 4) / 5 * 5 : step;
    for (int row = 0; row < rows; row += step) {
        g_autofree char *quoted = gnuplot_quote(panel->labels->pdata[row]);
        g_autoptr(GString) label = g_string_new(quoted);
        g_string_replace(label, "%", "%%", 0); /* a tic's label is a format */
        g_string_append_printf(plot->commands, "%s%s %d", row > 0 ? ", " : "", label->str, row);
    }
    const double half = row_height >= 8 ? 0.44 : 0.5;
    g_string_append_printf(
        plot->commands,
        ")\nplot '%s' using ($1/unit):3:($1/unit):($2/unit):($3-%g):($3+%g):4 with boxxyerror "
        "fillcolor rgb variable fillstyle solid noborder notitle\nunset label\nunset object\n",
        panel->file, half, half);
    return out_dir_write(out, panel->file, data, error);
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
    add_text(plot, "generation", plot->left - 10, y - 14, "right");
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
            (double)x / WIDTH, screen_y(plot, y - 6), (double)x / WIDTH, screen_y(plot, y + 4));
        if (few)
            g_string_append_printf(plot->marks,
                                   "set arrow from first %.8g, graph 0 to first %.8g, graph 1 nohead front "
                                   "dashtype 3 linecolor rgb '#555555'\n",
                                   micros_to_seconds(episode->joined_at) / plot->unit_s,
                                   micros_to_seconds(episode->joined_at) / plot->unit_s);
        g_autofree char *number = g_strdup_printf("%d", episode->generation);
        const int half_width = (int)strlen(number) * CHARACTER_WIDTH / 2 + 2;
        if (x - half_width >= free_from) {
            add_text(plot, number, x, y - 14, "center");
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
    add_text(plot, name, 16, 20, "font bold");
    add_text(plot, verdict, 16, 42, "");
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
    add_text(plot, "Records written a second", plot->left, plot->top + LEGEND_HEIGHT - 13, "font bold");
    plot->top += LEGEND_HEIGHT;
    place_panel(plot, ARRIVALS_HEIGHT);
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
    add_text(plot, "Records", plot->left, plot->top + LEGEND_HEIGHT - 13, "font bold");
    int x = add_legend_entry(plot, "lag (not yet committed)", COLOUR_BLUE, plot->left + 100);
    add_legend_entry(plot, "not yet processed", 0xf5d28a, x);
    plot->top += LEGEND_HEIGHT;
    place_panel(plot, LAG_HEIGHT);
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
    const Panel consumers = new_panel(&plot, &result->timeline->consumers, false);
    const Panel partitions = new_panel(&plot, &result->timeline->lanes, true);
    plot.height = HEADING_HEIGHT + GENERATIONS_HEIGHT + 3 * LEGEND_HEIGHT + panel_height(consumers.raster) +
                  panel_height(partitions.raster) + LAG_HEIGHT + AXIS_HEIGHT +
                  (rate_varies(scenario) ? LEGEND_HEIGHT + ARRIVALS_HEIGHT : 0);
    add_heading(&plot);
    add_generations(&plot);
    const bool written = add_panel(&plot, out, &consumers, error) &&
                         add_panel(&plot, out, &partitions, error) &&
                         (!rate_varies(scenario) || add_arrivals(&plot, out, error));
    add_lag(&plot, unit == HOUR ? "hours" : unit == MINUTE ? "minutes" : "seconds");
    clear_panel(&consumers);
    clear_panel(&partitions);
    return written && gnuplot_draw(out, &(Picture){picture->name, WIDTH, plot.height, commands}, error);
}
