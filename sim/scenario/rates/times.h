/* Times as dashboards, databases and spreadsheets write them in a CSV. */
#pragma once

#include "engine/micros.h"
#include "scenario/rates/cells.h"

typedef enum TimeForm {
    TIME_NONE,
    TIME_MOMENT, /* a date with a time of day, or a duration with its unit */
    TIME_DATE,
    TIME_OF_DAY,
    TIME_STAMP,  /* a number that counts from 1970, or a date packed into one, as in 2026030114 */
    TIME_NUMBER, /* any other number */
} TimeForm;

/* What a bare number counts. */
typedef struct TimeUnit {
    Micros length;  /* 0 if nothing says it */
    bool is_stated; /* by the user, and not just by the column's name */
} TimeUnit;

/* Reads a cell as microseconds. The two readings of a date have the month first and the day first. Those of a
 * number take it as a packed date and as a count; both are NaN if it is neither a stamp nor has a unit. */
TimeForm rate_time_read(const char *text, TimeUnit unit, Readings *time);
