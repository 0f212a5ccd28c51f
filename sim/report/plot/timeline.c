#include "report/plot/timeline.h"

#include "report/page/prose.h"
#include "report/plot/timeline_panels.h"
#include "report/story/story.h"

#include <string.h>

/* In pixels. */
enum { LEAST_LEFT_MARGIN = 100, RIGHT_MARGIN = 30, AXIS_HEIGHT = 68 };

enum { MOST_GENERATION_LINES = 40 };

void timeline_scale_fit(TimelineScale *scale, const RunResult *result)
{
    const int left = MAX(panel_label_breadth(result->lineup, result->timeline), LEAST_LEFT_MARGIN);
    const GArray *series = result->timeline->series;
    scale->duration = MAX(scale->duration, result->timeline->duration);
    scale->records = MAX(scale->records, 4);
    scale->left = MAX(scale->left, left);
    for (guint i = 0; i < series->len; i++) {
        const SeriesPoint *point = &g_array_index(series, SeriesPoint, i);
        scale->records = MAX(scale->records, MAX(point->step.lag.most, point->step.unprocessed.most));
        scale->pods = MAX(scale->pods, point->step.pods.most);
        scale->longest_latency_s = fmax(scale->longest_latency_s, point->latency.max_s);
        if (point->latency.p50_s > 0 &&
            (scale->shortest_latency_s == 0 || point->latency.p50_s < scale->shortest_latency_s))
            scale->shortest_latency_s = point->latency.p50_s;
    }
}

/* Marks where each generation begins, with its number where there is room. If there are few, a line runs
 * through every panel there. */
static void add_generations(const Plot *plot, const Timeline *timeline)
{
    Canvas *canvas = plot->canvas;
    const int y = canvas->top + CANVAS_LINE;
    int free_from = 0;
    canvas_text(canvas, "generation", plot->left - 10, y - 14, "right");
    for (int column = 0; column < TIMELINE_COLUMNS; column++) {
        if (timeline->generations[column] == 0)
            continue;
        const double at = (column + 0.5) / TIMELINE_COLUMNS * (double)timeline->duration;
        const int x = plot->left + (int)(at / (double)plot->duration * plot->width);
        canvas_add(canvas,
                   "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead linecolor rgb '#555555'\n",
                   x, y - 6, x, y + 4);
        if (timeline->rebalances <= MOST_GENERATION_LINES)
            g_string_append_printf(
                plot->marks,
                "set arrow from screen X(%d), graph 0 to screen X(%d), graph 1 nohead front "
                "dashtype 3 linecolor rgb '#555555'\n",
                x, x);
        g_autofree char *number = g_strdup_printf("%d", timeline->generations[column]);
        const int half_width = (int)strlen(number) * CANVAS_CHARACTER / 2 + 2;
        if (x - half_width >= free_from) {
            canvas_text(canvas, number, x, y - 14, "center");
            free_from = x + half_width;
        }
    }
    canvas->top = y;
}

bool timeline_draw(OutDir *out, const TimelinePlot *picture, const RunResult *result, GError **error)
{
    const Lineup *shown = run_result_shown(result)->lineup;
    g_autofree char *headline = story_headline(result);
    g_autofree char *verdict = g_strconcat(shown->is_excerpt ? "The whole run: " : "", headline, NULL);
    g_autofree char *title = shown->is_excerpt ? g_strdup_printf("%s, from %s to %s", picture->title,
                                                                 prose_time(shown, shown->warmup).text,
                                                                 prose_time(shown, shown->duration).text)
                                               : g_strdup(picture->title);
    g_autoptr(Canvas) canvas = canvas_new(picture->name, title, verdict);
    g_autoptr(GString) marks = g_string_new("");
    const Micros duration = picture->scale.duration;
    const Plot plot = {.canvas = canvas,
                       .lineup = result->lineup,
                       .marks = marks,
                       .left = picture->scale.left,
                       .width = CANVAS_WIDTH - picture->scale.left - RIGHT_MARGIN,
                       .from = result->timeline->from,
                       .duration = duration,
                       .unit = duration > 5 * HOUR      ? HOUR
                               : duration > 10 * MINUTE ? MINUTE
                                                        : SECOND};
    canvas_add(canvas, "unit = %.1f\nset xrange [%.15g:%.15g]\nset border 15\nunset xtics\n",
               micros_to_seconds(plot.unit), (double)plot.from / (double)plot.unit,
               (double)(plot.from + duration) / (double)plot.unit);
    panel_add_marks(&plot, result);
    add_generations(&plot, result->timeline);
    const bool has_series = result->timeline->series->len > 0;
    panel_add_rows(&plot, result->timeline, !has_series);
    if (has_series) {
        panel_add_rate(&plot, result->timeline);
        panel_add_series(&plot, result, picture);
    }
    canvas->top += AXIS_HEIGHT;
    return canvas_draw(canvas, out, error);
}
