/* The strip of a timeline that labels what was played. Each mark is a bar under its label, and a label is
 * written only where it has room. */
#include "report/page/prose.h"
#include "report/plot/timeline_panels.h"
#include "report/story/marks.h"

enum {
    LANE_HEIGHT = 29, /* in pixels */
    LEAST_BAR = 3,
    STEM_GAP = 4,
    LABEL_GAP = 10,
    MOST_SHARED_LANES = 10,
    MOST_OF_RARE_KIND = 8, /* a kind with more marks has a lane to itself */
    MOST_MARK_LINES = 6,
    LONGEST_MARK_LABEL = 40,
};

/* How far each part of one lane is taken, in pixels. */
typedef struct MarkLane {
    int top;
    int labels_until;
    int bars_until;
} MarkLane;

/* Where a mark and its label would go, in pixels. */
typedef struct MarkPlace {
    int from;
    int to;
    int label_from;
    int label_to;
} MarkPlace;

static bool is_in_picture(const Timeline *timeline, const Mark *mark)
{
    return mark->until >= timeline->from && mark->at <= timeline_end(timeline);
}

static MarkPlace place_mark(const Plot *plot, const Timeline *timeline, const Mark *mark, const char *label)
{
    const double pixels =
        plot->width * (double)timeline->duration / (double)plot->duration / TIMELINE_COLUMNS;
    const int from = plot->left + (int)(timeline_column_of(timeline, mark->at) * pixels);
    const int to = plot->left + (int)(timeline_column_of(timeline, mark->until) * pixels);
    const int breadth = (int)MIN(g_utf8_strlen(label, -1), LONGEST_MARK_LABEL) * CANVAS_CHARACTER;
    const int label_from = MIN(from, CANVAS_WIDTH - breadth - STEM_GAP);
    return (MarkPlace){from, MAX(to, from + LEAST_BAR), label_from, label_from + breadth};
}

static int colour_of_mark(MarkKind kind)
{
    return kind >= MARK_DEPLOY && kind <= MARK_AUTOSCALE                                   ? COLOUR_BLUE
           : kind == MARK_START || kind == MARK_BROKER_START || kind == MARK_ELECT_LEADERS ? COLOUR_GREEN
                                                                                           : COLOUR_VERMILION;
}

static MarkLane open_lane(Canvas *canvas)
{
    canvas->top += LANE_HEIGHT;
    return (MarkLane){.top = canvas->top - LANE_HEIGHT};
}

static void draw_mark(Canvas *canvas, MarkLane *lane, MarkKind kind, MarkPlace place, const char *label)
{
    const int foot = lane->top + LANE_HEIGHT - 1;
    if (place.to > lane->bars_until)
        canvas_add(
            canvas,
            "set object rectangle from screen X(%d),Y(%d) to screen X(%d),Y(%d) noclip fillstyle solid "
            "noborder fillcolor rgb '#%06x'\n",
            place.from, foot, place.to, foot - 7, (unsigned)colour_of_mark(kind));
    lane->bars_until = MAX(lane->bars_until, place.to);
    if (place.label_from < lane->labels_until)
        return;
    if (place.label_from == place.from)
        canvas_add(canvas,
                   "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead linecolor rgb '#%06x'\n",
                   place.from, foot, place.from, lane->top + 4, (unsigned)colour_of_mark(kind));
    canvas_add(canvas, "set label ");
    canvas_quote(canvas, label, LONGEST_MARK_LABEL);
    canvas_add(canvas, " at screen X(%d),Y(%d)\n", place.label_from + STEM_GAP,
               lane->top + CANVAS_LINE / 2 + 1);
    lane->labels_until = place.label_to + LABEL_GAP;
}

static void add_rare_marks(const Plot *plot, const RunResult *result, const int *counts, bool has_lines)
{
    const GArray *marks = run_result_shown(result)->marks;
    MarkLane lanes[MOST_SHARED_LANES];
    int open = 0;
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        if (counts[mark->kind] > MOST_OF_RARE_KIND || !is_in_picture(result->timeline, mark))
            continue;
        g_autofree char *label = story_mark(plot->lineup, mark);
        const MarkPlace place = place_mark(plot, result->timeline, mark, label);
        int lane = 0;
        while (lane < MIN(open, MOST_SHARED_LANES - 1) &&
               place.label_from < MAX(lanes[lane].labels_until, lanes[lane].bars_until + LEAST_BAR))
            lane++;
        if (lane == open)
            lanes[open++] = open_lane(plot->canvas);
        draw_mark(plot->canvas, &lanes[lane], mark->kind, place, label);
        if (has_lines && mark->at >= result->timeline->from)
            g_string_append_printf(
                plot->marks,
                "set arrow from screen X(%d), graph 0 to screen X(%d), graph 1 nohead front "
                "dashtype (4,3) linecolor rgb '#%06x'\n",
                place.from, place.from, (unsigned)colour_of_mark(mark->kind));
    }
}

static void add_frequent_marks(const Plot *plot, const RunResult *result, MarkKind kind, int count)
{
    const GArray *marks = run_result_shown(result)->marks;
    MarkLane lane = open_lane(plot->canvas);
    canvas_text(plot->canvas, prose_count(count, "time").text, plot->left - 10, lane.top + LANE_HEIGHT - 6,
                "right");
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        if (mark->kind != kind || !is_in_picture(result->timeline, mark))
            continue;
        g_autofree char *label = story_mark(plot->lineup, mark);
        draw_mark(plot->canvas, &lane, kind, place_mark(plot, result->timeline, mark, label), label);
    }
}

void panel_add_marks(const Plot *plot, const RunResult *result)
{
    const RunResult *shown = run_result_shown(result);
    int counts[MARK_KIND_COUNT] = {0};
    int all = 0;
    int rare = 0;
    for (guint i = 0; i < shown->marks->len; i++) {
        const Mark *mark = &g_array_index(shown->marks, Mark, i);
        counts[mark->kind] += is_in_picture(result->timeline, mark);
    }
    for (MarkKind kind = 0; kind < MARK_KIND_COUNT; kind++) {
        all += counts[kind];
        rare += counts[kind] <= MOST_OF_RARE_KIND ? counts[kind] : 0;
    }
    if (all == 0)
        return;
    canvas_text(plot->canvas, "Events", plot->left - 10, plot->canvas->top + CANVAS_LINE / 2,
                "right font bold");
    plot->canvas->top += rare == 0 ? CANVAS_LINE / 4 : 0;
    add_rare_marks(plot, result, counts, rare <= MOST_MARK_LINES);
    for (MarkKind kind = 0; kind < MARK_KIND_COUNT; kind++)
        if (counts[kind] > MOST_OF_RARE_KIND)
            add_frequent_marks(plot, result, kind, counts[kind]);
    if (shown->marked_until != NEVER) {
        g_autofree char *note =
            g_strdup_printf("Events after %s are too many to mark. Choose a window to see them.",
                            prose_time(shown->lineup, shown->marked_until).text);
        canvas_text(plot->canvas, note, plot->left, open_lane(plot->canvas).top + CANVAS_LINE / 2, "");
    }
    plot->canvas->top += 10;
}
