/* The date and time of day at which a run begins. It only names moments, and changes nothing that happens. */
#pragma once

#include "engine/units.h"

/* All zeros stand for a run that has none. */
typedef struct WallClock {
    bool known;
    Micros start; /* since 1970, without a zone; less than a day if only the time of day is known */
} WallClock;

static inline bool wall_clock_has_date(WallClock clock)
{
    return clock.start >= DAY;
}

/* Reads "2026-03-01 14:00", with or without a T, seconds and a zone, or "14:00". A zone is taken off, which
 * gives UTC. `text` is valid UTF-8. */
bool wall_clock_parse(const char *text, WallClock *clock);

/* The moment so long after the start, as "14:05:03", with up to six decimals that are cut and not rounded. */
Text wall_clock_time_of_day(WallClock clock, Micros time, int decimals);

/* The same after its day, which is "2026-03-01", or for a clock without a date "day 1". */
Text wall_clock_in_full(WallClock clock, Micros time, int decimals);

/* The start, as wall_clock_parse reads it. */
Text wall_clock_text(WallClock clock);
