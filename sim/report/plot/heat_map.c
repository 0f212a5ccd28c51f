#include "report/plot/heat_map.h"

#include "report/plot/line_chart.h"

#define COLOUR_REFUSED 0x9a9a9a
#define COLOUR_NO_VALUE 0xdddddd

enum { DOT_SPACING = 14 };

typedef struct Spot {
    double x;
    double y;
} Spot;

static int columns(const HeatMap *map)
{
    return (int)map->x->values->len;
}

static int rows(const HeatMap *map)
{
    return (int)map->y->values->len;
}

/* Returns NULL outside the panel. */
static const Point *point_at(const HeatMap *map, int x, int y)
{
    if (x < 0 || y < 0 || x >= columns(map) || y >= rows(map))
        return NULL;
    return map->first + (size_t)x * map->x_stride + (size_t)y * map->y_stride;
}

static bool passes_at(const HeatMap *map, int x, int y)
{
    return point_at(map, x, y) != NULL && point_at(map, x, y)->summary.passes;
}

void heat_map_legend(Canvas *canvas, const View *view, const GArray *points, Metric metric,
                     bool with_sizing_rule)
{
    bool any_refused = false;
    bool any_missing = false;
    for (guint i = 0; i < points->len; i++) {
        const Summary *summary = &g_array_index(points, Point, i).summary;
        any_refused |= summary_is_refused(summary);
        any_missing |= !summary_is_refused(summary) && isnan(mean_to_draw(summary, metric));
    }
    g_autofree char *outlined = g_strconcat(view_word(view, true), " (outlined and dotted)", NULL);
    canvas_legend(canvas, outlined, LEGEND_LINE, COLOUR_BLUE, "linewidth 3");
    if (with_sizing_rule)
        canvas_legend(canvas, "published rule: a full batch takes the whole poll limit", LEGEND_LINE, 0,
                      "linewidth 2 dashtype 2");
    if (any_refused)
        canvas_legend(canvas, "refused", LEGEND_BOX, COLOUR_REFUSED, "");
    if (any_missing)
        canvas_legend(canvas, "no value in some run", LEGEND_BOX, COLOUR_NO_VALUE, "");
    canvas_end_legend(canvas);
}

/* Where between two neighbours the batch's share of its limit is 1, from 0 to 1; NaN if nowhere. */
static double crossing(const KeyScale *scale, int index, const Point *from, const Point *to)
{
    if (to == NULL ||
        !((from->batch_share < 1 && to->batch_share >= 1) || (from->batch_share >= 1 && to->batch_share < 1)))
        return (double)NAN;
    const double share = log(from->batch_share) / log(from->batch_share / to->batch_share);
    const double ratio = scale->positions[index + 1] / scale->positions[index];
    return scale->logarithmic || !(ratio > 0 && isfinite(ratio)) ? share
                                                                 : (pow(ratio, share) - 1) / (ratio - 1);
}

static int compare_spots(const void *a, const void *b)
{
    const Spot *left = a;
    const Spot *right = b;
    return left->x != right->x ? (left->x > right->x) - (left->x < right->x)
                               : (left->y > right->y) - (left->y < right->y);
}

static GArray *sizing_rule_spots(const HeatMap *map)
{
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(Spot));
    for (int x = 0; x < columns(map) && map->x->numeric && map->y->numeric; x++) {
        for (int y = 0; y < rows(map); y++) {
            const Spot across = {x + crossing(map->x, x, point_at(map, x, y), point_at(map, x + 1, y)), y};
            const Spot up = {x, y + crossing(map->y, y, point_at(map, x, y), point_at(map, x, y + 1))};
            if (!isnan(across.x))
                g_array_append_val(spots, across);
            if (!isnan(up.y))
                g_array_append_val(spots, up);
        }
    }
    g_array_sort(spots, compare_spots);
    return spots;
}

bool heat_map_has_sizing_rule(const HeatMap *map)
{
    g_autoptr(GArray) spots = sizing_rule_spots(map);
    return spots->len > 1;
}

static int write_sizing_rule(const HeatMap *map, Canvas *canvas)
{
    const int block = canvas_block(canvas, "x y");
    g_autoptr(GArray) spots = sizing_rule_spots(map);
    for (guint i = 0; i < spots->len; i++)
        g_string_append_printf(canvas->data, "%.4f %.4f\n", g_array_index(spots, Spot, i).x,
                               g_array_index(spots, Spot, i).y);
    return block;
}

static int write_outline(const HeatMap *map, Canvas *canvas)
{
    const int block = canvas_block(canvas, "x y width height");
    for (int x = 0; x <= columns(map); x++) {
        for (int y = 0; y <= rows(map); y++) {
            if (passes_at(map, x, y) != passes_at(map, x - 1, y))
                g_string_append_printf(canvas->data, "%g %g 0 1\n", x - 0.5, y - 0.5);
            if (passes_at(map, x, y) != passes_at(map, x, y - 1))
                g_string_append_printf(canvas->data, "%g %g 1 0\n", x - 0.5, y - 0.5);
        }
    }
    return block;
}

static Text cell_text(double value)
{
    Text text = figure(value);
    if (value >= 9995)
        g_snprintf(text.text, sizeof text.text, "%s%s", figure(value / (value >= 999500 ? 1e6 : 1e3)).text,
                   value >= 999500 ? "M" : "k");
    else if (value < 1)
        g_snprintf(text.text, sizeof text.text, "%.2g", value);
    return text;
}

static double scale_foot(const Extent *extent)
{
    return !extent_is_wide(extent) ? 0 : extent->least > 0 ? extent->least : extent->least_positive / 3;
}

static int write_cells(const HeatMap *map, Canvas *canvas, Frame frame)
{
    const int block = canvas_block(canvas, "x y value grey dotted text_colour text");
    const double foot = scale_foot(&map->extent);
    const double top = map->extent.greatest;
    const int dots_x = 1 + DOT_SPACING * columns(map) / frame.width;
    const int dots_y = 1 + DOT_SPACING * rows(map) / frame.height;
    const bool has_room = frame.width / columns(map) >= 40 && frame.height / rows(map) >= 16;
    for (int x = 0; x < columns(map); x++) {
        for (int y = 0; y < rows(map); y++) {
            const Summary *summary = &point_at(map, x, y)->summary;
            const double value = mean_to_draw(summary, map->metric);
            const double depth = foot > 0 ? log(value / foot) / log(top / foot) : value / top;
            const int grey = summary_is_refused(summary) ? COLOUR_REFUSED : COLOUR_NO_VALUE;
            g_string_append_printf(canvas->data, "%d %d %.6g 0x%06x %d 0x%06x \"%s\"\n", x, y,
                                   isnan(value) ? -1 : fmax(value, foot), (unsigned)grey,
                                   summary->passes && x % dots_x == 0 && y % dots_y == 0,
                                   depth > 0.7 ? 0xffffffU : 0,
                                   has_room && !isnan(value) ? cell_text(value).text : "");
        }
    }
    return block;
}

static void set_colours(const HeatMap *map, Canvas *canvas, Frame bar)
{
    const double foot = scale_foot(&map->extent);
    canvas_add(canvas,
               "set palette defined (0 '#fffbe6', 1 '#fee391', 2 '#fe9929', 3 '#cc4c02', 4 '#7a2d06')\n"
               "%sset cbrange [%.10g:%.10g]\nset format cb '%%.8g'\n",
               foot > 0 ? "set logscale cb\n" : "", foot,
               map->extent.greatest > 0 ? map->extent.greatest : 1);
    if (bar.width == 0)
        canvas_add(canvas, "unset colorbox\n");
    else
        canvas_add(canvas, "set colorbox user origin screen X(%d),Y(%d) size screen X(%d),1-Y(%d)\n",
                   bar.left, bar.top + bar.height, bar.width, bar.height);
}

void heat_map_draw(const HeatMap *map, Canvas *canvas, Frame frame, Frame bar)
{
    const int cells = write_cells(map, canvas, frame);
    const int outline = write_outline(map, canvas);
    const int rule = write_sizing_rule(map, canvas);
    const char *boxes = "with boxxyerror fillstyle solid noborder fillcolor";
    canvas_place(canvas, frame);
    key_scale_set_slots(map->x, canvas, 'x', frame.width);
    if (map->labels_rows) {
        key_scale_set_slots(map->y, canvas, 'y', frame.height);
        canvas_text(canvas, map->y->plain_label, 20, frame.top + frame.height / 2, "center rotate by 90");
    } else {
        canvas_add(canvas, "unset ytics\n");
    }
    set_colours(map, canvas, bar);
    canvas_add(canvas, "unset border\n");
    canvas_begin_plot(canvas);
    canvas_plot(canvas, cells, "using 1:($3 < 0 ? $2 : NaN):(0.5):(0.5):4 %s rgb variable", boxes);
    canvas_plot(canvas, cells, "using 1:($3 < 0 ? NaN : $2):(0.5):(0.5):3 %s palette", boxes);
    canvas_plot(canvas, outline, "using 1:2:3:4 with vectors nohead linewidth 6 linecolor rgb 'white'");
    canvas_plot(canvas, outline, "using 1:2:3:4 with vectors nohead linewidth 3 linecolor rgb '#%06x'",
                (unsigned)COLOUR_BLUE);
    canvas_plot(
        canvas, cells,
        "using ($1 - 0.36):($5 == 1 ? $2 + 0.28 : NaN) with points pointtype 7 pointsize 0.35 linecolor "
        "rgb '#%06x'",
        (unsigned)COLOUR_BLUE);
    canvas_plot(canvas, rule, "using 1:2 with lines linewidth 2 dashtype 2 linecolor rgb 'black'");
    canvas_plot(canvas, cells, "using 1:2:7:6 with labels textcolor rgb variable");
    canvas_end_plot(canvas);
}
