#include "observe/timeline.h"

#include "engine/assertion.h"

#include <math.h>
#include <string.h>

/* A state shows in a column if it takes this share of it in all, or if one stretch of it is this long. Were
 * every stretch shown, frequent short pauses would fill the picture of a long run. */
#define TIMELINE_LEAST_SHARE 0.125
#define TIMELINE_LEAST_STRETCH (30 * SECOND)

static Raster new_raster(int items)
{
    const int rows = MIN(items, TIMELINE_MOST_ROWS);
    return (Raster){items,
                    rows,
                    g_new0(int32_t, (size_t)rows * TIMELINE_COLUMNS),
                    g_new0(int32_t, (size_t)items),
                    g_new0(Micros, (size_t)items),
                    g_malloc0_n((size_t)items, sizeof(ColumnShares))};
}

Timeline *timeline_new(const Lineup *lineup)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){.duration = lineup->duration,
                           .series = g_array_new(FALSE, FALSE, sizeof(SeriesPoint)),
                           .topics = lineup->topic_count,
                           .consumers = new_raster(lineup->consumer_count),
                           .group_partitions = new_raster(lineup->group_partition_count)};
    timeline->states = stretches_new(lineup->consumer_count, 0, lineup->duration);
    timeline->holders = stretches_new(lineup->group_partition_count, 0, lineup->duration);
    return timeline;
}

void timeline_narrow(Timeline *timeline, Micros from, Micros to)
{
    timeline->from = from;
    timeline->duration = to - from;
    stretches_narrow(timeline->states, from, to);
    stretches_narrow(timeline->holders, from, to);
}

static void clear_raster(Raster *raster)
{
    g_free(raster->cells);
    g_free(raster->present);
    g_free(raster->since);
    g_free(raster->shares);
}

void timeline_free(Timeline *timeline)
{
    clear_raster(&timeline->consumers);
    clear_raster(&timeline->group_partitions);
    stretches_free(timeline->states);
    stretches_free(timeline->holders);
    g_array_unref(timeline->series);
    g_free(timeline->topic_lags);
    g_free(timeline->rates);
    g_free(timeline);
}

/* The place in an item's `shares` at which a value is counted. All single owners of a partition count
 * together. */
static int kind_of(const Timeline *timeline, const Raster *raster, int32_t value)
{
    if (raster == &timeline->consumers || value == OWNER_ABSENT)
        return value;
    return value == OWNER_TWO ? 3 : value == OWNER_NONE ? 2 : 1;
}

/* Paints the item's present value from where it began up to `until`. */
static void paint(const Timeline *timeline, Raster *raster, int item, Micros until)
{
    const double from = timeline_column_of(timeline, raster->since[item]);
    const double to = timeline_column_of(timeline, until);
    const int32_t value = raster->present[item];
    const bool is_long = until - raster->since[item] >= TIMELINE_LEAST_STRETCH;
    float *share = &raster->shares[item][kind_of(timeline, raster, value)];
    int32_t *row = &raster->cells[(int64_t)item * raster->rows / raster->items * TIMELINE_COLUMNS];
    for (int column = (int)from; column < to && column < TIMELINE_COLUMNS; column++) {
        *share += (float)(fmin(to, column + 1) - fmax(from, column));
        /* A long stretch shows at least at its middle, and not in a column that it barely reaches. */
        if ((double)*share >= TIMELINE_LEAST_SHARE || (is_long && column == (int)((from + to) / 2)))
            row[column] = MAX(row[column], value);
        if (to >= column + 1)
            memset(raster->shares[item], 0, sizeof raster->shares[item]);
    }
    raster->since[item] = until;
}

void timeline_set(const Timeline *timeline, Raster *raster, int item, int32_t value, Micros now)
{
    RUN_ASSERT(now >= raster->since[item]);
    if (value == raster->present[item])
        return;
    paint(timeline, raster, item, now);
    raster->present[item] = value;
}

void timeline_note_generation(Timeline *timeline, int generation, Micros now)
{
    if (now < timeline->from || now > timeline_end(timeline))
        return;
    const int column = (int)timeline_column_of(timeline, now);
    int *first = &timeline->generations[MIN(column, TIMELINE_COLUMNS - 1)];
    *first = *first > 0 ? *first : generation;
    timeline->rebalances++;
}

static void finish_raster(const Timeline *timeline, Raster *raster)
{
    for (int item = 0; item < raster->items; item++)
        paint(timeline, raster, item, MAX(timeline_end(timeline), raster->since[item]));
}

void timeline_finish(Timeline *timeline)
{
    finish_raster(timeline, &timeline->consumers);
    finish_raster(timeline, &timeline->group_partitions);
}
