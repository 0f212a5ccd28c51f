#include "report/plan/plot.h"

#include "report/page/prose.h"
#include "report/plot/line_chart.h"

#define COLOUR_PASSING 0xe2f3ec

enum { LEFT = 100, AXIS_ROOM = 70, TITLE_ROOM = 26 };

static void mark_choice(Canvas *canvas, const Plan *plan, const KeyScale *x)
{
    g_autoptr(GArray) spans = plan_spans(plan->trials);
    for (guint i = 0; i < spans->len; i++)
        canvas_add(
            canvas,
            "set object rectangle from first %.14g, graph 0 to first %.14g, graph 1 behind fillstyle solid "
            "border rgb '#%06x' linewidth 4 fillcolor rgb '#%06x'\n",
            x->positions[g_array_index(spans, TrialSpan, i).first],
            x->positions[g_array_index(spans, TrialSpan, i).last], (unsigned)COLOUR_PASSING,
            (unsigned)COLOUR_PASSING);
    for (guint i = 0; i < plan->trials->len; i++)
        if (tried_value(trial_at(plan->trials, i)) == plan->advice.value)
            canvas_add(canvas,
                       "set arrow from first %.14g, graph 0 to first %.14g, graph 1 nohead front linewidth 2 "
                       "linecolor rgb 'black'\n"
                       "set label '%s' at first %.14g, graph 1 center offset 0,0.7 font bold\n",
                       x->positions[i], x->positions[i], plan_value(plan, i).text, x->positions[i]);
}

bool plan_plot_write(OutDir *out, Page *page, const Plan *plan, const View *view, const char *title,
                     GError **error)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < plan->trials->len; i++)
        g_ptr_array_add(values, g_strdup(plan_value(plan, i).text));
    g_auto(KeyScale) x = key_scale_new(plan->key, values);
    x.logarithmic = plan->logarithmic && x.numeric;
    g_autofree char *passing = describe_passing(view, "value");
    g_autofree char *subtitle = g_strdup_printf("%s, up to %s a value. %s", plan->example->scenario->name,
                                                prose_count(plan->rules.runs, "run").text, passing);
    g_autoptr(Canvas) canvas = canvas_new("plan", title, subtitle);
    LineChart chart = {.x = &x,
                       .view = view,
                       .curve_count = 1,
                       .curves = {{&trial_at(plan->trials, 0)->summary, sizeof(Trial)}}};
    if (plan->one_down != NULL)
        chart.curves[chart.curve_count++] = (Curve){&trial_at(plan->one_down, 0)->summary, sizeof(Trial)};
    if (find_tried(plan->trials, plan->advice.value) != NULL)
        canvas_legend(canvas, "recommended", LEGEND_LINE, 0, "linewidth 2");
    if (plan->advice.kind != ADVICE_NONE)
        canvas_legend(canvas, "meets every target", LEGEND_BOX, COLOUR_PASSING, "");
    line_chart_legend(&chart, canvas, (char *const[]){"all processes up", "one process down"});
    for (int i = 0; i < view->metric_count; i++) {
        const Frame frame = {LEFT, canvas->top + TITLE_ROOM, CANVAS_WIDTH - LEFT - 30,
                             view->metric_count == 1 ? 420 : 270};
        chart.metric = view->metrics[i];
        chart.extent = EXTENT_EMPTY;
        line_chart_measure(&chart);
        mark_choice(canvas, plan, &x);
        line_chart_draw(&chart, canvas, frame);
        canvas->top = frame.top + frame.height + AXIS_ROOM;
    }
    if (!canvas_draw(canvas, out, error))
        return false;
    page_picture(page, out, canvas->name,
                 "A gap is a value that is refused, or where some run has no figure (plan.svg, .png)");
    return true;
}
