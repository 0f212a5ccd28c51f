/* A run as a raster of fixed size: rows of consumers and of partitions against time. */
#pragma once

#include "scenario/scenario.h"

enum { TIMELINE_COLUMNS = 900, TIMELINE_MOST_ROWS = 200 };

/* Where two states share a cell, the later one here is drawn. */
typedef enum ConsumerState {
    STATE_DOWN,
    STATE_SPARE, /* a member with no partitions */
    STATE_READING,
    STATE_JOINING,
    STATE_BUSY,
    STATE_EXPELLED, /* out of the group, and still holding partitions */
    STATE_CUT_OFF,
    STATE_PAUSED,
    STATE_COUNT,
} ConsumerState;

/* A partition's cell: otherwise it is OWNER_FIRST plus the number of the consumer. */
enum { OWNER_ABSENT = 0, OWNER_FIRST = 1, OWNER_NONE = INT32_MAX - 1, OWNER_TWO = INT32_MAX };

/* When there are more items than rows, neighbours share a row. */
typedef struct Raster {
    int items;
    int rows;
    int32_t *cells;
    int32_t *present; /* by item */
    Micros *since;
    float (
        *shares)[STATE_COUNT]; /* by item: how much of the column of `since` each kind of value has taken */
} Raster;

typedef struct Timeline {
    Micros duration;
    Raster consumers;
    Raster group_partitions;
    int rebalances;                    /* from time 0 */
    int generations[TIMELINE_COLUMNS]; /* the first that began in each column, or 0 */
} Timeline;

Timeline *timeline_new(const Scenario *scenario);
void timeline_free(Timeline *timeline);
void timeline_set(const Timeline *timeline, Raster *raster, int item, int32_t value, Micros now);
void timeline_note_generation(Timeline *timeline, int generation, Micros now);
void timeline_finish(Timeline *timeline);

static inline const int32_t *raster_row(const Raster *raster, int row)
{
    return &raster->cells[(ptrdiff_t)row * TIMELINE_COLUMNS];
}

static inline int raster_first_item(const Raster *raster, int row)
{
    return (int)(((int64_t)row * raster->items + raster->rows - 1) / raster->rows);
}
