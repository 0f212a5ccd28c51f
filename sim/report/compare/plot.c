#include "report/compare/plot.h"

#include "report/compare/verdicts.h"
#include "report/explore/explorer.h"
#include "report/explore/watched_run.h"
#include "report/page/command_line.h"
#include "report/page/prose.h"
#include "report/plot/line_chart.h"
#include "report/plot/timeline.h"
#include "report/run/summary.h"
#include "report/story/story.h"
#include "scenario/json/json.h"

enum { ACROSS = 3, ROW_HEIGHT = 26, TITLE_ROOM = 34, GAP = 30, LONGEST_LABEL = 28 };

static void label_cases(Canvas *canvas, const Comparison *comparison, bool shown)
{
    canvas_add(canvas, "set ytics scale 0 (");
    for (int i = 0; i < comparison->case_count; i++) {
        canvas_add(canvas, "%s", i > 0 ? ", " : "");
        canvas_quote_tic(canvas, shown ? comparison->cases[i].label : " ", LONGEST_LABEL);
        canvas_add(canvas, " %d", i);
    }
    canvas_add(canvas, ")\n");
}

static void draw_bars(Canvas *canvas, const Comparison *comparison, Metric metric, Frame frame)
{
    const int block = canvas_block(canvas, "case mean low high colour text");
    Extent extent = EXTENT_EMPTY;
    for (int i = 0; i < comparison->case_count; i++) {
        const Summary *summary = &comparison->cases[i].summary;
        const Estimate *estimate = &summary->metrics[metric];
        const bool known = !isnan(mean_to_draw(summary, metric));
        const double mean = known ? estimate->mean : 0;
        const double high = known ? fmax(estimate->high, mean) : 0;
        extent_add(&extent, high);
        g_string_append_printf(canvas->data, "%d %.6g %.6g %.6g 0x%06x \"%s\"\n", i, mean,
                               fmin(estimate->low, mean), high,
                               summary->passes ? (unsigned)COLOUR_SKY : (unsigned)COLOUR_ORANGE,
                               known ? figure(mean).text : "no value");
    }
    canvas_place(canvas, frame);
    canvas_text(canvas, metric_label(metric).text, frame.left, frame.top - 12, "");
    canvas_add(canvas, "set xrange [0:%.10g]\nset yrange [%d-0.5:-0.5]\nunset xtics\nset border 2\n",
               extent.greatest > 0 ? 1.4 * extent.greatest : 1, comparison->case_count);
    canvas_begin_plot(canvas);
    canvas_plot(canvas, block,
                "using 2:1:(0):2:($1-0.33):($1+0.33):5 with boxxyerror fillstyle solid noborder fillcolor "
                "rgb variable");
    canvas_plot(canvas, block,
                "using 2:($4 > $3 ? $1 : NaN):3:4 with xerrorbars pointtype -1 linecolor rgb 'black'");
    canvas_plot(canvas, block, "using 4:1:6 with labels left offset 0.7,0");
    canvas_end_plot(canvas);
}

bool compare_plot_means(OutDir *out, Page *page, const char *name, const char *title,
                        const Comparison *comparison, const View *view, GError **error)
{
    g_autofree char *passing = describe_passing(view, "case");
    g_autofree char *notable = verdicts_of_cases(comparison);
    g_autofree char *subtitle = g_strdup_printf("%sMean of %s a case, with its 95%% interval. %s", notable,
                                                prose_count(comparison->runs, "run").text, passing);
    g_autoptr(Canvas) canvas = canvas_new(name, title, subtitle);
    canvas_legend(canvas, view_word(view, true), LEGEND_BOX, COLOUR_SKY, "");
    canvas_legend(canvas, view_word(view, false), LEGEND_BOX, COLOUR_ORANGE, "");
    canvas_end_legend(canvas);
    int left = 0;
    for (int i = 0; i < comparison->case_count; i++)
        left = MAX(left,
                   (int)MIN(g_utf8_strlen(comparison->cases[i].label, -1), LONGEST_LABEL) * CANVAS_CHARACTER +
                       30);
    const int pitch = (CANVAS_WIDTH - left) / ACROSS;
    const int height = comparison->case_count * ROW_HEIGHT;
    for (int i = 0, top = canvas->top; i < view->metric_count; i++) {
        const Frame frame = {left + i % ACROSS * pitch,
                             top + i / ACROSS * (height + TITLE_ROOM + 10) + TITLE_ROOM, pitch - GAP, height};
        label_cases(canvas, comparison, i % ACROSS == 0);
        draw_bars(canvas, comparison, view->metrics[i], frame);
        canvas->top = frame.top + height + 20;
    }
    if (!canvas_draw(canvas, out, error))
        return false;
    g_autofree char *caption =
        g_strdup_printf("Each metric has a scale of its own, from 0 (%s.svg, .png)", name);
    page_picture(page, out, name, caption);
    return true;
}

Text compare_anchor(int number)
{
    Text anchor;
    g_snprintf(anchor.text, sizeof anchor.text, "case-%d", number + 1);
    return anchor;
}

static bool show_case(OutDir *out, Page *page, const Comparison *comparison, int number,
                      const WatchedRun *run, TimelineScale scale, GError **error)
{
    const ComparedCase *one = &comparison->cases[number];
    const RunResult *result = run->result;
    g_autofree char *name = g_strdup_printf("timeline-%d", number + 1);
    g_autofree char *series_file = g_strdup_printf("series-%d.csv", number + 1);
    g_autofree char *series = summary_series_csv(result);
    g_autofree char *scenario_file = g_strdup_printf("case-%d.json", number + 1);
    g_autofree char *scenario = json_format(one->variant->document->json);
    g_autofree char *title = g_strdup_printf("%s: %s", one->variant->scenario->name, one->label);
    g_autofree char *caption = g_strdup_printf("%s (%s.svg, .png)", one->label, name);
    g_autofree char *headline = story_headline(result);
    g_autofree char *command =
        command_for_run((RunLine){.file = scenario_file, .seed = result->seed, .exact = result->exact});
    if (!out_dir_write(out, series_file, series, error) ||
        !out_dir_write(out, scenario_file, scenario, error) ||
        !timeline_draw(out, &(TimelinePlot){.name = name, .title = title, .scale = scale}, result, error))
        return false;
    page_linked_heading(page, compare_anchor(number).text, one->label);
    page_say(page, "%s", headline);
    page_picture(page, out, name, caption);
    explorer_add(page, &(ShownRun){result, run->messages, command, NULL}, comparison->case_count);
    return true;
}

bool compare_plot_timelines(OutDir *out, Page *page, const Comparison *comparison, const GPtrArray *timelines,
                            GError **error)
{
    TimelineScale scale = {0};
    for (int i = 0; i < comparison->case_count; i++)
        timeline_scale_fit(&scale, ((const WatchedRun *)timelines->pdata[i])->result);
    page_heading(page, "The first run of each case");
    page_say(page, "The fixed pictures are on one scale.");
    for (int i = 0; i < comparison->case_count; i++)
        if (!show_case(out, page, comparison, i, timelines->pdata[i], scale, error))
            return false;
    return true;
}
