/* Reads and writes durations and counts as people write them. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* Reads "250us", "1.5s", "10m" and the like; a bare number is milliseconds. The result may be negative. */
bool units_parse_duration(const char *text, double *length_us);

/* Holds a formatted value for the length of the expression that made it. */
typedef struct Text {
    char text[64];
} Text;

/* Writes the exact length in the largest unit that keeps it short, as in "1.5s". units_parse_duration reads
 * it back. A negative length gives "0s". */
Text units_exact(Micros length);

/* Rounds the length for a reader, as in "4 ms", "11.6 s" or "12 min 30 s". */
Text units_readable(Micros length);

/* The shortest round length, such as 200 ms, 15 s or 6 h, that is at least `least` and at least 1 ms. */
Micros units_round_step(Micros least);

/* Rounds to a whole number, with commas between the thousands, as in "1,200". */
Text units_count(double count);
