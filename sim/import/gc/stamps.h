/* The numbers and time stamps of a GC log, and the clock that is made of those stamps. */
#pragma once

#include "engine/micros.h"
#include "import/logs/collector.h"

#include <stdbool.h>

/* A JVM's uptime is the best, since a date may step. A collector's stamp is only for a log that has none. */
typedef enum StampKind { STAMP_NONE, STAMP_COLLECTED, STAMP_DATE, STAMP_UPTIME } StampKind;

/* Start with {0}. */
typedef struct GcClock {
    StampKind kind; /* the best so far; worse ones are passed over */
    Micros stamp;   /* the last one, as written */
    Micros now;     /* since the first, going on through restarts */
} GcClock;

/* Moves the clock to the line's stamp. Returns whether the JVM stamped the line. */
bool gc_clock_read(GcClock *clock, const CollectedLine *line);

/* Moves the clock to a stamp. One of a worse kind is passed over, and so is one that is only a little out of
 * order. */
void gc_clock_advance(GcClock *clock, StampKind kind, Micros stamp);

/* Reads a number, with a comma for its point as some locales write it. Returns what follows the number, or
 * NULL. */
const char *gc_read_number(const char *text, double *number);

/* Reads the number that ends just before `end`. */
bool gc_read_number_before(const char *line, const char *end, double *number);

/* Rounds a length from the log, and caps it so that sums cannot overflow. */
Micros gc_to_micros(double length_us);
