/* Finds the time in a line of a log, in whatever layout. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* Each kind says more than the one before. */
typedef enum LogClock { CLOCK_NONE, CLOCK_OF_DAY, CLOCK_LOCAL, CLOCK_ZONED, LOG_CLOCK_COUNT } LogClock;

/* Every time zone is a whole number of these from UTC. */
#define ZONE_STEP (15 * MINUTE)

/* A date after this, in 2099, is taken for some other number. */
#define LATEST_STAMP (DAY * 365 * 130)

typedef struct LogStamp {
    LogClock clock;
    Micros at; /* since 1970, as if a local time were UTC, and as if a time of day were on the first day */
    bool has_fraction;
} LogStamp;

/* The first time near the start of the text, up to a line break. */
LogStamp log_stamp_find(const char *text);

/* A count of seconds since 1970, or of any thousandth of them, which is told by its size. */
LogStamp log_stamp_of_number(double count);

/* A process's own stamp is the more exact, but its collector's may know the date or the zone. */
LogStamp log_stamp_join(LogStamp own, LogStamp collected);

/* The nearest multiple of `step`. */
static inline Micros micros_nearest(Micros length, Micros step)
{
    return (length + (length < 0 ? -step : step) / 2) / step * step;
}
