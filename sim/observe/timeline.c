#include "observe/timeline.h"

#include <math.h>

/* In columns. A shorter stretch shows only if it holds a column's middle, or frequent short pauses would fill
 * the picture of a long run. */
#define SHORTEST_DRAWN 0.125

static Raster new_raster(int items)
{
    const int rows = MIN(items, TIMELINE_MOST_ROWS);
    return (Raster){items, rows, g_new0(int32_t, (size_t)rows * TIMELINE_COLUMNS),
                    g_new0(int32_t, (size_t)items), g_new0(Micros, (size_t)items)};
}

Timeline *timeline_new(const Scenario *scenario)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){scenario->duration, new_raster(scenario->consumer_count),
                           new_raster(scenario->lane_count)};
    return timeline;
}

static void clear_raster(Raster *raster)
{
    g_free(raster->cells);
    g_free(raster->present);
    g_free(raster->since);
}

void timeline_free(Timeline *timeline)
{
    clear_raster(&timeline->consumers);
    clear_raster(&timeline->lanes);
    g_free(timeline);
}

static void paint(const Timeline *timeline, Raster *raster, int item, Micros until)
{
    const double scale = TIMELINE_COLUMNS / (double)timeline->duration;
    const double from = (double)raster->since[item] * scale;
    const double to = (double)until * scale;
    const int32_t value = raster->present[item];
    int32_t *row = &raster->cells[(int64_t)item * raster->rows / raster->items * TIMELINE_COLUMNS];
    for (int column = (int)from; column < to && column < TIMELINE_COLUMNS; column++) {
        const bool holds_middle = from <= column + 0.5 && column + 0.5 < to;
        if (holds_middle || fmin(to, column + 1) - fmax(from, column) >= SHORTEST_DRAWN)
            row[column] = MAX(row[column], value);
    }
    raster->since[item] = until;
}

void timeline_set(const Timeline *timeline, Raster *raster, int item, int32_t value, Micros now)
{
    if (value == raster->present[item])
        return;
    paint(timeline, raster, item, now);
    raster->present[item] = value;
}

static void finish_raster(const Timeline *timeline, Raster *raster)
{
    for (int item = 0; item < raster->items; item++)
        paint(timeline, raster, item, timeline->duration);
}

void timeline_finish(Timeline *timeline)
{
    finish_raster(timeline, &timeline->consumers);
    finish_raster(timeline, &timeline->lanes);
}
