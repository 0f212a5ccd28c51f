#include "report/replay/plot.h"

#include "diagnose/trace/logged_trace.h"
#include "report/explore/explorer.h"
#include "report/plot/timeline_panels.h"

/* In pixels. */
enum { REPLAY_RIGHT_MARGIN = 30, REPLAY_AXIS_HEIGHT = 68, HALF_GAP = 14 };

enum { MOST_REBALANCE_LINES = 60 };

static void add_half(Plot plot, const char *heading, const RunResult *result, const GArray *pairs,
                     bool is_real)
{
    g_autoptr(GString) marks = g_string_new("");
    for (guint i = 0; i < pairs->len && pairs->len <= MOST_REBALANCE_LINES; i++) {
        const RebalancePair *pair = &g_array_index(pairs, RebalancePair, i);
        const Micros at = is_real ? pair->real : pair->replayed;
        const double x = (double)at / (double)plot.unit;
        if (at != NEVER)
            g_string_append_printf(marks,
                                   "set arrow from first %.10g, graph 0 to first %.10g, graph 1 nohead front "
                                   "dashtype 3 linecolor rgb '#222222'\n",
                                   x, x);
    }
    plot.lineup = result->lineup;
    plot.marks = marks;
    plot.canvas->top += HALF_GAP;
    canvas_text(plot.canvas, heading, HALF_GAP, plot.canvas->top + CANVAS_LINE / 2, "font bold");
    plot.canvas->top += CANVAS_LINE / 2;
    panel_add_rows(&plot, result->timeline, !is_real);
}

void replay_add_explorers(Page *page, const IncidentReplay *replay, int number)
{
    const Micros origin = replay->readings[0].staging->origin;
    g_autoptr(RunResult) real =
        logged_trace_of_stretch(replay->incident, origin, origin + replay->result->lineup->duration);
    explorer_add_titled(page, "In the logs", &(ShownRun){.result = real}, 4 << number);
    explorer_add_titled(page, "In the replay", &(ShownRun){.result = replay->result}, 4 << number);
}

bool replay_draw(OutDir *out, const char *name, const char *subtitle, const IncidentReplay *replay,
                 GError **error)
{
    const ReplayReading *reading = &replay->readings[0];
    const Micros origin = reading->staging->origin;
    const Micros duration = replay->result->lineup->duration;
    g_autoptr(RunResult) real = logged_trace_of_stretch(replay->incident, origin, origin + duration);
    TimelineScale scale = {0};
    timeline_scale_fit(&scale, replay->result);
    timeline_scale_fit(&scale, real);
    g_autoptr(Canvas) canvas = canvas_new(name, real->lineup->name, subtitle);
    const Plot plot = {.canvas = canvas,
                       .left = scale.left,
                       .width = CANVAS_WIDTH - scale.left - REPLAY_RIGHT_MARGIN,
                       .duration = duration,
                       .unit = duration > 5 * HOUR      ? HOUR
                               : duration > 10 * MINUTE ? MINUTE
                                                        : SECOND};
    canvas_add(canvas, "unit = %.1f\nset xrange [0:%.10g]\nset border 15\nunset xtics\n",
               micros_to_seconds(plot.unit), (double)duration / (double)plot.unit);
    add_half(plot, "IN THE LOGS", real, reading->match.pairs, true);
    add_half(plot, "IN THE REPLAY", replay->result, reading->match.pairs, false);
    canvas->top += REPLAY_AXIS_HEIGHT;
    return canvas_draw(canvas, out, error);
}
