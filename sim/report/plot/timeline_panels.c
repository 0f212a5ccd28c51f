#include "report/plot/timeline_panels.h"

#include "engine/units.h"
#include "kafka/family.h"
#include "report/plot/time_axis.h"
#include "report/plot/timeline.h"

#include <string.h>

enum {
    TALLEST_ROW = 28, /* in pixels */
    TALLEST_PANEL = 400,
    LABEL_HEIGHT = 16,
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
    [STATE_RETRYING] = {"in a back-off", 0x8c564b},
    [STATE_BUSY] = {"away from poll", COLOUR_YELLOW},
    [STATE_EXPELLED] = {"expelled, still reading", COLOUR_PURPLE},
    [STATE_CUT_OFF] = {"cut off", COLOUR_GREEN},
    [STATE_PAUSED] = {"paused", 0x332288},
};

/* These are pale, so that "none" and "two" stand out. */
static const int OWNER_COLOURS[] = {0x9ecae9, 0xb8e0c8, 0xf3e6b3, 0xd9cbe8, 0xcfe8f3, 0xdfe8c0, 0xe3d5c8};

typedef struct Panel {
    const Raster *raster;
    bool of_partitions;
    const Timeline *timeline;
} Panel;

void panel_begin(const Plot *plot, const char *title)
{
    Canvas *canvas = plot->canvas;
    canvas->top += 12;
    canvas_text(canvas, title, plot->left, canvas->top + CANVAS_LINE / 2, "font bold");
    canvas->legend_x = canvas->legend_left = plot->left + 100;
}

void panel_place(const Plot *plot, int height)
{
    Canvas *canvas = plot->canvas;
    canvas_end_legend(canvas);
    canvas_place(canvas, (Frame){plot->left, canvas->top + 4, plot->width, height});
    canvas->top += 4 + height;
    canvas_add(canvas, "%s", plot->marks->str);
}

void panel_label_time(const Plot *plot)
{
    if (plot->lineup->clock.known || (plot->from > 0 && plot->lineup->duration > 10 * MINUTE)) {
        time_axis_label(plot->canvas, plot->lineup, "time", plot->from, plot->from + plot->duration,
                        plot->unit);
        return;
    }
    canvas_add(plot->canvas,
               "set xtics out nomirror scale 0.5 textcolor rgb 'black'\nset xlabel 'time (%s)'\n",
               plot->unit == HOUR     ? "hours"
               : plot->unit == MINUTE ? "minutes"
                                      : "seconds");
}

static int row_height(const Raster *raster)
{
    return CLAMP(TALLEST_PANEL / raster->rows, 1, TALLEST_ROW);
}

char *timeline_partition_label(const Lineup *lineup, int group_partition)
{
    int group = 0;
    while (group + 1 < lineup->group_count &&
           group_partition >= lineup->groups[group + 1].first_group_partition)
        group++;
    g_autofree char *name =
        lineup_partition_name(lineup, lineup_partition_of(lineup, group, group_partition));
    return lineup->group_count > 1 ? g_strdup_printf("%s: %s", lineup->groups[group].name, name)
                                   : g_steal_pointer(&name);
}

static char *row_label(const Lineup *lineup, const Panel *panel, int row)
{
    const int item = raster_first_item(panel->raster, row);
    return panel->of_partitions ? timeline_partition_label(lineup, item)
                                : g_strdup(lineup->consumers[item].name);
}

int panel_label_breadth(const Lineup *lineup, const Timeline *timeline)
{
    const Panel panels[] = {{&timeline->consumers, false, timeline},
                            {&timeline->group_partitions, true, timeline}};
    long longest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        for (int row = 0; row < panels[i].raster->rows; row++) {
            g_autofree char *label = row_label(lineup, &panels[i], row);
            longest = MAX(longest, g_utf8_strlen(label, -1));
        }
    }
    return (int)MIN(longest, LONGEST_LABEL) * CANVAS_CHARACTER + 24;
}

static int cell_colour(const Panel *panel, int32_t cell)
{
    if (!panel->of_partitions)
        return STATES[cell].colour;
    if (cell >= OWNER_NONE)
        return cell == OWNER_NONE ? COLOUR_NO_OWNER : COLOUR_VERMILION;
    return OWNER_COLOURS[(size_t)(cell - OWNER_FIRST) % G_N_ELEMENTS(OWNER_COLOURS)];
}

static void label_box(const Plot *plot, int32_t cell, int row, double from_s, double to_s)
{
    const char *text = cell == OWNER_TWO    ? "two owners"
                       : cell == OWNER_NONE ? "no owner"
                                            : plot->lineup->consumers[cell - OWNER_FIRST].name;
    const int length = (int)strlen(text);
    if ((to_s - from_s) / micros_to_seconds(plot->duration) * plot->width <= length * CANVAS_CHARACTER + 4)
        return;
    canvas_add(plot->canvas, "set label ");
    canvas_quote(plot->canvas, text, length);
    canvas_add(plot->canvas, " at %.6f/unit,%d center front textcolor rgb '%s'\n", (from_s + to_s) / 2, row,
               cell >= OWNER_NONE ? "white" : "black");
}

/* Each run of like cells is one box. */
static int write_boxes(const Plot *plot, const Panel *panel)
{
    const bool has_room = panel->of_partitions && row_height(panel->raster) >= LABEL_HEIGHT;
    const double column_s = micros_to_seconds(panel->timeline->duration) / TIMELINE_COLUMNS;
    const double start_s = micros_to_seconds(plot->from);
    const int block = canvas_block(plot->canvas, "from_s to_s row colour");
    for (int row = 0; row < panel->raster->rows; row++) {
        const int32_t *cells = raster_row(panel->raster, row);
        for (int from = 0, to = 1; from < TIMELINE_COLUMNS; from = to++) {
            while (to < TIMELINE_COLUMNS && cells[to] == cells[from])
                to++;
            if (cells[from] == 0)
                continue;
            g_string_append_printf(plot->canvas->data, "%.12g %.12g %d 0x%06x\n", start_s + from * column_s,
                                   start_s + to * column_s, row, (unsigned)cell_colour(panel, cells[from]));
            if (has_room)
                label_box(plot, cells[from], row, start_s + from * column_s, start_s + to * column_s);
        }
    }
    return block;
}

static bool raster_has(const Raster *raster, int32_t cell)
{
    for (int i = 0; i < raster->rows * TIMELINE_COLUMNS; i++)
        if (raster->cells[i] == cell)
            return true;
    return false;
}

const char *timeline_state_label(const Lineup *lineup, ConsumerState state)
{
    const bool has_no_poll = release_exists(lineup->client) && lineup->client.family->log->has_no_poll;
    return state == STATE_BUSY && has_no_poll ? "long in its handler" : STATES[state].label;
}

int timeline_state_colour(ConsumerState state)
{
    return STATES[state].colour;
}

static void add_legend(Canvas *canvas, const Lineup *lineup, const Panel *panel)
{
    if (panel->of_partitions) {
        canvas_legend(canvas, "one owner, a pale colour each", LEGEND_BOX, OWNER_COLOURS[0], "");
        canvas_legend(canvas, "no running owner", LEGEND_BOX, COLOUR_NO_OWNER, "");
        canvas_legend(canvas, "two owners", LEGEND_BOX, COLOUR_VERMILION, "");
    }
    for (ConsumerState state = STATE_SPARE; state < STATE_COUNT && !panel->of_partitions; state++)
        if (raster_has(panel->raster, state))
            canvas_legend(canvas, timeline_state_label(lineup, state), LEGEND_BOX, STATES[state].colour, "");
    if (panel->raster->items > panel->raster->rows)
        canvas_legend(canvas, "(shared rows show the worst)", LEGEND_BOX, 0xffffff, "");
}

/* Gives the width of a pixel, where one is long enough to hold a whole rebalance. */
static void add_resolution(const Plot *plot, const Timeline *timeline)
{
    const Micros column = timeline->duration / TIMELINE_COLUMNS;
    g_autofree char *text =
        g_strdup_printf("(a pixel shows the worst of its %s)", units_readable(column).text);
    if (column >= 5 * SECOND)
        canvas_legend(plot->canvas, text, LEGEND_BOX, 0xffffff, "");
}

static void label_rows(const Plot *plot, const Panel *panel)
{
    int step = (LABEL_HEIGHT + row_height(panel->raster) - 1) / row_height(panel->raster);
    step = step > 2 ? (step + 4) / 5 * 5 : step;
    canvas_add(plot->canvas, "set yrange [%d-0.5:-0.5]\nset ytics scale 0 (", panel->raster->rows);
    for (int row = 0; row < panel->raster->rows; row += step) {
        g_autofree char *label = row_label(plot->lineup, panel, row);
        canvas_add(plot->canvas, "%s", row > 0 ? ", " : "");
        canvas_quote_tic(plot->canvas, label, LONGEST_LABEL);
        canvas_add(plot->canvas, " %d", row);
    }
    canvas_add(plot->canvas, ")\n");
}

static void add_panel(const Plot *plot, const Panel *panel, bool is_lowest)
{
    const double half = row_height(panel->raster) >= 8 ? 0.44 : 0.5;
    panel_begin(plot, panel->of_partitions ? "Partitions" : "Consumers");
    add_legend(plot->canvas, plot->lineup, panel);
    add_resolution(plot, panel->timeline);
    panel_place(plot, panel->raster->rows * row_height(panel->raster));
    if (is_lowest)
        panel_label_time(plot);
    label_rows(plot, panel);
    const int boxes = write_boxes(plot, panel);
    canvas_begin_plot(plot->canvas);
    canvas_plot(plot->canvas, boxes,
                "using ($1/unit):3:($1/unit):($2/unit):($3-%g):($3+%g):4 with boxxyerror "
                "fillcolor rgb variable fillstyle solid noborder",
                half, half);
    canvas_end_plot(plot->canvas);
}

void panel_add_rows(const Plot *plot, const Timeline *timeline, bool are_lowest)
{
    const bool has_partitions = timeline->group_partitions.rows > 0;
    /* Logs may name no member at all. */
    if (timeline->consumers.rows > 0)
        add_panel(plot, &(Panel){&timeline->consumers, false, timeline}, are_lowest && !has_partitions);
    if (has_partitions)
        add_panel(plot, &(Panel){&timeline->group_partitions, true, timeline}, are_lowest);
}
