/* Small helpers for text that people read. */
#pragma once

#include "engine/units.h"

#include <glib.h>

enum { PROSE_WIDTH = 100 };

/* Appends `lead` and then `text`, wrapped, with further lines indented as far as the lead is long. */
void prose_wrap(GString *out, const char *lead, const char *text);

/* "1 record", "1,200 records" */
Text prose_count(double count, const char *noun);

/* A moment of a run: "28.5s", "12:05.0" or "1:12:05", by the run's length. */
Text prose_moment(Micros time, Micros duration);

Text prose_seconds(double seconds);

/* One decimal for a small amount, none for a large one. */
Text prose_amount(double amount);
