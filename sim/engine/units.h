/* Durations as people write them. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* Reads "250us", "1.5s", "10m" and the like; a bare number is milliseconds. The result may be negative. */
bool units_parse_duration(const char *text, double *length_us);

/* Holds a formatted value for the length of the expression that made it. */
typedef struct Text {
    char text[64];
} Text;

/* Exact, in the largest unit that keeps it short, and readable by units_parse_duration: "1.5s". */
Text units_exact(Micros length);

/* Rounded for reading: "4 ms", "11.6 s", "12 min 30 s". */
Text units_readable(Micros length);

/* With thousands separated: "1,200". */
Text units_count(double count);
