/* The timeline's rows: one for each consumer, and one for each partition. */
#include "report/gnuplot.h"
#include "report/timeline_layout.h"

#include <string.h>

enum {
    TALLEST_ROW = 28, /* in pixels */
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

typedef struct Panel {
    const Raster *raster;
    bool of_partitions;
} Panel;

int panel_height(const Raster *raster)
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

void panel_widen_for_labels(TimelineScale *scale, const Scenario *scenario, const Raster *raster,
                            bool of_partitions)
{
    for (int row = 0; row < raster->rows; row++) {
        g_autofree char *label = row_label(scenario, raster, row, of_partitions);
        scale->left = MAX(scale->left, (int)g_utf8_strlen(label, -1) * CHARACTER_WIDTH + 24);
    }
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
    plot_add_text(plot, panel->of_partitions ? "Partitions" : "Consumers", plot->left,
                  plot->top + LEGEND_HEIGHT - 13, "font bold");
    if (panel->of_partitions) {
        x = plot_add_legend_entry(plot, "one owner, a pale colour each", OWNER_COLOURS[0], x);
        x = plot_add_legend_entry(plot, "no running owner", COLOUR_NO_OWNER, x);
        x = plot_add_legend_entry(plot, "two owners", COLOUR_VERMILION, x);
    }
    for (ConsumerState state = STATE_SPARE; state < STATE_COUNT && !panel->of_partitions; state++)
        if (raster_has(panel->raster, state))
            x = plot_add_legend_entry(plot, STATES[state].label, STATES[state].colour, x);
    if (panel->raster->items > panel->raster->rows)
        plot_add_text(plot, "(rows are shared, and show the worst)", x, plot->top + LEGEND_HEIGHT - 13, "");
    plot->top += LEGEND_HEIGHT;
}

bool panel_add(Plot *plot, OutDir *out, const Raster *raster, bool of_partitions, GError **error)
{
    const Panel *panel = &(Panel){raster, of_partitions};
    g_autofree char *file =
        g_strconcat(plot->picture->name, of_partitions ? "-partitions.dat" : "-consumers.dat", NULL);
    const int rows = raster->rows;
    const int row_height = panel_height(raster) / rows;
    g_autofree char *data = panel_data(plot, panel);
    add_legend(plot, panel);
    plot_place_panel(plot, panel_height(raster));
    g_string_append_printf(plot->commands, "set yrange [%d-0.5:-0.5]\nset ytics scale 0 (", rows);
    int step = (LINE_HEIGHT + row_height - 1) / row_height;
    step = step > 2 ? (step + 4) / 5 * 5 : step;
    for (int row = 0; row < rows; row += step) {
        g_autofree char *name = row_label(plot->scenario, raster, row, of_partitions);
        g_autofree char *quoted = gnuplot_quote(name);
        g_autoptr(GString) label = g_string_new(quoted);
        g_string_replace(label, "%", "%%", 0); /* a tic's label is a format */
        g_string_append_printf(plot->commands, "%s%s %d", row > 0 ? ", " : "", label->str, row);
    }
    const double half = row_height >= 8 ? 0.44 : 0.5;
    g_string_append_printf(
        plot->commands,
        ")\nplot '%s' using ($1/unit):3:($1/unit):($2/unit):($3-%g):($3+%g):4 with boxxyerror "
        "fillcolor rgb variable fillstyle solid noborder notitle\nunset label\nunset object\n",
        file, half, half);
    return out_dir_write(out, file, data, error);
}
