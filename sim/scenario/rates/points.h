/* A CSV of measured traffic, as the points of a curve. */
#pragma once

#include "engine/wall_clock.h"
#include "scenario/json/json.h"
#include "scenario/rates/table.h"

typedef struct RatePoints {
    cJSON *list;     /* of [time, records a second] */
    bool are_steps;  /* each holds until the next, as a count's and a counter's do */
    char *read_as;   /* how the values were understood, in words that hold none of the file's own */
    double origin;   /* the earliest row's own time in microseconds, from which the points' times count */
    WallClock clock; /* the same, if the rows have dates or times of day */
} RatePoints;

/* Takes a place in RATE_FILE_TIMES and one in RATE_FILE_DECIMALS, or -1 to leave either to the file. */
RateOptions rate_options_of_choices(int times, int decimal);

/* `text` is UTF-8. Errors name the line. The points are to be cleared, also after one. */
bool rate_points_read(const char *text, const RateOptions *options, RatePoints *points, GError **error);

typedef struct RatePoint {
    Micros at;
    double value;
} RatePoint;

/* Returns a new GArray of RatePoint. */
GArray *rate_points_as_array(const RatePoints *points);

void rate_points_clear(RatePoints *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RatePoints, rate_points_clear)
