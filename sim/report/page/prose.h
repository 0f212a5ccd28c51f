/* Small helpers for text that people read. */
#pragma once

#include "engine/units.h"
#include "trace/lineup.h"

#include <glib.h>

enum { PROSE_WIDTH = 100 };

/* Appends `lead` and then `text`, wrapped, with further lines indented as far as the lead is long. */
void prose_wrap(GString *out, const char *lead, const char *text);

/* A count with its noun, as in "1 record" and "1,200 records". */
Text prose_count(double count, const char *noun);

/* A moment of a run: "28.5s", "12:05.0" or "1:12:05", by the run's length. */
Text prose_moment(Micros time, Micros duration);

/* The same for the lineup's run, and by the clock if it has a start time: "14:05:03", after its day in a run
 * of several. */
Text prose_time(const Lineup *lineup, Micros time);

/* A moment to the millisecond: the seconds from the start, or the time of day. */
Text prose_instant(const Lineup *lineup, Micros time);

/* A length of time in readable units, as in "12 min 30 s". */
Text prose_seconds(double seconds);

/* One decimal for a small amount, none for a large one. */
Text prose_amount(double amount);
