#include "report/sweep/plot.h"

#include "report/page/prose.h"
#include "report/plot/heat_map.h"
#include "report/plot/line_chart.h"

enum { MOST_PANELS = 24, AXIS_ROOM = 70, TITLE_ROOM = 26, BAR_ROOM = 96 };

/* The keys that take several values: the first runs along x, the second is y or the curves, and the rest,
 * which change fastest, make the panels. */
typedef struct PanelLayout {
    const Points *points;
    const View *view;
    guint keys[LIMIT_SWEEP_KEYS];
    int key_count;
    KeyScale x;
    KeyScale y;
    int panels;
} PanelLayout;

static const Axis *axis_of(const PanelLayout *layout, int key)
{
    return sweep_axis(layout->points->sweep, layout->keys[key]);
}

static const Point *point_of(const PanelLayout *layout, int number)
{
    return &g_array_index(layout->points->kept, Point, number);
}

static int panels_shown(const PanelLayout *layout)
{
    return MIN(layout->panels, MOST_PANELS);
}

static Canvas *begin_picture(const PanelLayout *layout, Metric metric, const char *kind)
{
    const Sweep *sweep = layout->points->sweep;
    g_autofree char *name = g_strdup_printf("%s-%s", kind, metric_name(metric));
    g_autofree char *passing = describe_passing(layout->view, "point");
    g_autofree char *subtitle =
        g_strdup_printf("Mean of %s a point. %s", prose_count((double)sweep->runs, "run").text, passing);
    g_autoptr(GString) title = g_string_new("");
    g_string_printf(title, "%s: %s", sweep->name, metric_label(metric).text);
    if (layout->panels > MOST_PANELS)
        g_string_append_printf(title, ", the first %d of %d panels", MOST_PANELS, layout->panels);
    return canvas_new(name, title->str, subtitle);
}

/* Returns the panel's frame. It also gives the panel its title, and makes the canvas long enough for it. */
static Frame frame_panel(const PanelLayout *layout, Canvas *canvas, int top, int panel, bool is_heat)
{
    const int across = layout->panels == 1 ? 1 : 2;
    /* Heat maps side by side share the labels of their rows. */
    const int shared = is_heat ? key_scale_breadth(&layout->y) + 44 : 0;
    const int left = is_heat ? 0 : 100;
    const int pitch = (CANVAS_WIDTH - shared - (is_heat ? BAR_ROOM : 10)) / across;
    const int titles = MAX(layout->key_count - 2, 0);
    Frame frame = {.left = shared + panel % across * pitch + left,
                   .width = pitch - left - 20,
                   .height = across == 1 ? 440 : 270};
    const int depth = AXIS_ROOM + key_scale_depth(&layout->x, frame.width);
    const int above = TITLE_ROOM / 2 + titles * CANVAS_LINE;
    frame.top = top + panel / across * (above + frame.height + depth) + above;
    for (int key = 2; key < layout->key_count; key++) {
        g_autofree char *title =
            g_strdup_printf("%s = %s", axis_of(layout, key)->key,
                            sweep_value(layout->points->sweep, panel, layout->keys[key]));
        canvas_add(canvas, "set label ");
        canvas_quote(canvas, title, (pitch - left) / CANVAS_CHARACTER);
        canvas_add(canvas, " at screen X(%d),Y(%d) font bold\n", frame.left,
                   frame.top - (layout->key_count - key) * CANVAS_LINE + 6);
    }
    canvas->top = frame.top + frame.height + depth;
    return frame;
}

static void choose_curves(const PanelLayout *layout, LineChart *chart, int panel)
{
    for (int curve = 0; curve < chart->curve_count; curve++)
        chart->curves[curve] = (Curve){&point_of(layout, curve * layout->panels + panel)->summary,
                                       (size_t)(chart->curve_count * layout->panels) * sizeof(Point)};
}

static void draw_lines(const PanelLayout *layout, Canvas *canvas, Metric metric)
{
    LineChart chart = {&layout->x, layout->view, metric, EXTENT_EMPTY,
                       .curve_count = layout->key_count > 1 ? (int)layout->y.values->len : 1};
    g_auto(GStrv) labels = g_new0(char *, MOST_CURVES + 1);
    for (int curve = 0; curve < chart.curve_count && layout->key_count > 1; curve++)
        labels[curve] =
            g_strdup_printf("%s = %s", axis_of(layout, 1)->key, (char *)layout->y.values->pdata[curve]);
    line_chart_legend(&chart, canvas, labels);
    for (int panel = 0; panel < panels_shown(layout); panel++) {
        choose_curves(layout, &chart, panel);
        line_chart_measure(&chart);
    }
    for (int panel = 0, top = canvas->top; panel < panels_shown(layout); panel++) {
        choose_curves(layout, &chart, panel);
        line_chart_draw(&chart, canvas, frame_panel(layout, canvas, top, panel, false));
    }
}

static void draw_heat(const PanelLayout *layout, Canvas *canvas, Metric metric)
{
    const GArray *kept = layout->points->kept;
    HeatMap map = {&layout->x,
                   &layout->y,
                   metric,
                   EXTENT_EMPTY,
                   NULL,
                   (size_t)layout->panels * layout->y.values->len,
                   (size_t)layout->panels,
                   true};
    bool with_sizing_rule = false;
    for (guint i = 0; i < kept->len; i++)
        extent_add(&map.extent, mean_to_draw(&point_of(layout, (int)i)->summary, metric));
    for (int panel = 0; panel < panels_shown(layout); panel++) {
        map.first = point_of(layout, panel);
        with_sizing_rule |= heat_map_has_sizing_rule(&map);
    }
    heat_map_legend(canvas, layout->view, kept, metric, with_sizing_rule);
    for (int panel = 0, top = canvas->top; panel < panels_shown(layout); panel++) {
        const Frame frame = frame_panel(layout, canvas, top, panel, true);
        map.first = point_of(layout, panel);
        map.labels_rows = panel % 2 == 0;
        heat_map_draw(&map, canvas, frame,
                      (Frame){CANVAS_WIDTH - BAR_ROOM, frame.top, panel == 0 ? 16 : 0, frame.height});
    }
}

static bool add_picture(const PanelLayout *layout, OutDir *out, Page *page, Metric metric, bool is_heat,
                        GError **error)
{
    g_autoptr(Canvas) canvas = begin_picture(layout, metric, is_heat ? "map" : "lines");
    if (is_heat)
        draw_heat(layout, canvas, metric);
    else
        draw_lines(layout, canvas, metric);
    if (!canvas_draw(canvas, out, error))
        return false;
    g_autofree char *caption = g_strdup_printf(
        "%s%s (%s.svg, .png)", metric_name(metric),
        is_heat ? " at each point" : "; a gap is a point that is refused, or where some run has no value",
        canvas->name);
    page_picture(page, out, canvas->name, caption);
    return true;
}

bool sweep_plot_write(OutDir *out, Page *page, const Points *points, const View *view, GError **error)
{
    PanelLayout layout = {.points = points, .view = view, .panels = 1};
    for (guint i = 0; i < points->sweep->axes->len; i++)
        if (sweep_axis(points->sweep, i)->values->len > 1)
            layout.keys[layout.key_count++] = i;
    if (layout.key_count == 0 || points->kept->len == 0)
        return true;
    for (int key = 2; key < layout.key_count; key++)
        layout.panels *= (int)axis_of(&layout, key)->values->len;
    const Axis *second = axis_of(&layout, layout.key_count > 1 ? 1 : 0);
    G_GNUC_UNUSED g_auto(KeyScale) x = layout.x =
        key_scale_new(axis_of(&layout, 0)->key, axis_of(&layout, 0)->values);
    g_auto(KeyScale) y = layout.y = key_scale_new(second->key, second->values);
    for (int i = 0; i < view->metric_count; i++) {
        if (layout.key_count > 1 && !add_picture(&layout, out, page, view->metrics[i], true, error))
            return false;
        if ((layout.key_count == 1 || y.values->len <= MOST_CURVES) &&
            !add_picture(&layout, out, page, view->metrics[i], false, error))
            return false;
    }
    return true;
}
