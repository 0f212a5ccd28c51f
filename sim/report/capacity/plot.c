#include "report/capacity/plot.h"

#include "report/capacity/wording.h"
#include "report/plot/canvas.h"

#define COLOUR_CARRIED 0xe2f3ec
#define COLOUR_BEYOND 0xfbe3d6

enum { PLOT_LEFT = 80, PLOT_HEIGHT = 380, BELOW_PLOT = 70 };

static int write_points(Canvas *canvas, const CapacityReview *review, bool of_all, int *most)
{
    const int block =
        canvas_block(canvas, of_all ? "traffic pods_for_all_conditions" : "traffic pods_for_the_peak");
    for (const GrowthPoint *point = review->growth; point < review->growth + review->growth_count; point++) {
        const int pods = of_all ? point->all : point->steady;
        if (of_all && point > review->growth && point[-1].traffic < review->headroom &&
            review->headroom < point->traffic)
            g_string_append_printf(canvas->data, "%g %d\n", review->headroom / 100.0, review->pods);
        if (pods > 0)
            g_string_append_printf(canvas->data, "%g %d\n", point->traffic / 100.0, pods);
        *most = MAX(*most, pods);
    }
    return block;
}

static void shade(Canvas *canvas, double from, double to, int colour)
{
    canvas_add(
        canvas,
        "set object rectangle from first %g, graph 0 to first %g, graph 1 behind fillstyle solid noborder "
        "fillcolor rgb '#%06x'\n",
        from, to, (unsigned)colour);
}

bool capacity_plot_write(OutDir *out, Page *page, const CapacityReview *review, GError **error)
{
    g_assert(review->growth_count > 0);
    const int last = MAX(review->growth[review->growth_count - 1].traffic, MIN(review->headroom, 1000));
    const bool shows_ceiling = review->ceiling <= 1.6 * last;
    const double right = 1.08 * (shows_ceiling ? MAX(review->ceiling, last) : last) / 100;
    g_autofree char *subtitle = g_strdup_printf("Today's peak is %s records a second.",
                                                figure(sized_service_peak_rate(review->service)).text);
    g_autoptr(Canvas) canvas = canvas_new("capacity", "Pods against traffic", subtitle);
    g_autofree char *carried = g_strdup_printf("the headroom of %d pods", review->pods);
    canvas_legend(canvas,
                  review->met == review->asked ? "every condition" : "every condition that can be met",
                  LEGEND_LINE, COLOUR_BLUE, "linewidth 3");
    canvas_legend(canvas, "the peak alone", LEGEND_LINE, COLOUR_ORANGE, "linewidth 2");
    canvas_legend(canvas, carried, LEGEND_BOX, COLOUR_CARRIED, "");
    shade(canvas, 1, fmin(review->headroom / 100.0, right), COLOUR_CARRIED);
    if (shows_ceiling) {
        canvas_legend(canvas, "more pods do not help", LEGEND_BOX, COLOUR_BEYOND, "");
        shade(canvas, review->ceiling / 100.0, right, COLOUR_BEYOND);
    }
    canvas_end_legend(canvas);
    int most = 1;
    const int all = write_points(canvas, review, true, &most);
    const int steady = write_points(canvas, review, false, &most);
    const Frame frame = {PLOT_LEFT, canvas->top + CANVAS_LINE, CANVAS_WIDTH - PLOT_LEFT - 30, PLOT_HEIGHT};
    canvas_place(canvas, frame);
    canvas_add(
        canvas,
        "set xrange [0.4:%g]\nset yrange [0:%g]\nset format x '%%g×'\nset grid ytics linecolor rgb "
        "'#dddddd'\n"
        "set xlabel 'traffic, as a multiple of the peak today'\nset ylabel '%s'\n%s"
        "set arrow from first 1, graph 0 to first 1, graph 1 nohead dashtype 2 linecolor rgb '#555555'\n"
        "set label 'today' at first 1, graph 1 center offset 0,0.6 font bold\n",
        right, 1.15 * most, review->service->entries->len > 1 ? "pods in each entry" : "pods",
        most < 8 ? "set ytics 1\n" : "");
    canvas_begin_plot(canvas);
    canvas_plot(canvas, steady, "using 1:2 with linespoints pointtype 7 linewidth 2 linecolor rgb '#%06x'",
                (unsigned)COLOUR_ORANGE);
    canvas_plot(canvas, all, "using 1:2 with linespoints pointtype 7 linewidth 3 linecolor rgb '#%06x'",
                (unsigned)COLOUR_BLUE);
    canvas_plot(canvas, all, "using 1:2:(sprintf('%%.0f', $2)) with labels offset -1,0.9 font bold");
    canvas_end_plot(canvas);
    canvas->top = frame.top + frame.height + BELOW_PLOT;
    if (!canvas_draw(canvas, out, error))
        return false;
    page_picture(page, out, canvas->name,
                 "Each dot was simulated. Between two dots the need rises in steps, as partitions divide "
                 "among the pods.");
    return true;
}
