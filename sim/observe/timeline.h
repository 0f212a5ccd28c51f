/* What is shown of a run, or of a window of it: rasters of fixed size, with rows of consumers and of
 * partitions against time, and the series. */
#pragma once

#include "observe/series.h"
#include "observe/stretches.h"
#include "trace/lineup.h"

#include <math.h>
#include <stddef.h>

enum { TIMELINE_COLUMNS = 900, TIMELINE_MOST_ROWS = 200 };

/* Where two states share a cell, the later one here is drawn. */
typedef enum ConsumerState {
    STATE_DOWN,
    STATE_SPARE, /* a member with no partitions */
    STATE_READING,
    STATE_JOINING,
    STATE_RETRYING, /* it waits to try a failed record again */
    STATE_BUSY,
    STATE_EXPELLED, /* out of the group, and still holding partitions */
    STATE_CUT_OFF,
    STATE_PAUSED,
    STATE_COUNT,
} ConsumerState;

/* The values of a partition's cell. With a single owner it is OWNER_FIRST plus the number of that consumer.
 */
enum { OWNER_ABSENT = 0, OWNER_FIRST = 1, OWNER_NONE = INT32_MAX - 1, OWNER_TWO = INT32_MAX };

/* How much of one column each kind of value has taken. */
typedef float ColumnShares[STATE_COUNT];

/* The rows of consumers, or of group partitions. When there are more of these items than rows, neighbours
 * share a row, and each cell has the greatest of their values. */
typedef struct Raster {
    int items;
    int rows;
    int32_t *cells;
    /* By item: its present value, up to when it has been painted, and what the column of that time has had.
     */
    int32_t *present;
    Micros *since;
    ColumnShares *shares;
} Raster;

/* The least and the most records a second that were written in one column. */
typedef struct RateRange {
    double least;
    double most;
} RateRange;

typedef struct Timeline {
    Micros from;
    Micros duration;
    Raster consumers;
    Raster group_partitions;
    int rebalances;                    /* in that time */
    int generations[TIMELINE_COLUMNS]; /* the first that began in each column, or 0 */
    RateRange *rates;                  /* by column; NULL if the rate is constant, or is not known */
    /* The same as the two rasters, but moment by moment. */
    Stretches *states;
    Stretches *holders;
    GArray *series; /* of SeriesPoint; it is empty without accounts */
    int topics;
    int64_t *topic_lags; /* by point of the series and by topic, summed over the groups */
} Timeline;

static inline Micros timeline_end(const Timeline *timeline)
{
    return timeline->from + timeline->duration;
}

static inline int64_t *timeline_topic_lag(const Timeline *timeline, int point, int topic)
{
    return &timeline->topic_lags[(ptrdiff_t)point * timeline->topics + topic];
}

/* The column of a moment, with its fraction. One outside the timeline is at the nearer end. */
static inline double timeline_column_of(const Timeline *timeline, Micros time)
{
    return (double)CLAMP(time - timeline->from, 0, timeline->duration) / (double)timeline->duration *
           TIMELINE_COLUMNS;
}

Timeline *timeline_new(const Lineup *lineup);
void timeline_free(Timeline *timeline);

/* It must be called before any event after time 0. */
void timeline_narrow(Timeline *timeline, Micros from, Micros to);

/* From `now` on, the item of one of the timeline's rasters has this value. Times must not go back. */
void timeline_set(const Timeline *timeline, Raster *raster, int item, int32_t value, Micros now);
void timeline_note_generation(Timeline *timeline, int generation, Micros now);

/* Paints every item up to the end. The cells are complete only after this. */
void timeline_finish(Timeline *timeline);

static inline Micros timeline_column_start(const Timeline *timeline, int column)
{
    return timeline->from + (Micros)ceil((double)timeline->duration * column / TIMELINE_COLUMNS);
}

static inline const int32_t *raster_row(const Raster *raster, int row)
{
    return &raster->cells[(ptrdiff_t)row * TIMELINE_COLUMNS];
}

static inline int raster_first_item(const Raster *raster, int row)
{
    return (int)(((int64_t)row * raster->items + raster->rows - 1) / raster->rows);
}
