/* The numbers and time stamps of a GC log, and the clock that is made of those stamps. */
#pragma once

#include "import/logs/gc_lines.h"

/* A JVM's uptime is the best, since a date may step. A collector's stamp is only for a log that has none. */
typedef enum StampKind { STAMP_NONE, STAMP_COLLECTED, STAMP_DATE, STAMP_UPTIME } StampKind;

/* Start with {0}. */
typedef struct GcClock {
    StampKind kind; /* the best so far; worse ones are passed over */
    Micros stamp;   /* the last one, as written */
    Micros now;     /* since the first, going on through restarts */
} GcClock;

/* Moves the clock to the line's stamp. Returns whether the JVM stamped the line. */
bool gc_clock_read(GcClock *clock, const GcLine *line);
void gc_clock_advance(GcClock *clock, StampKind kind, Micros stamp);

/* Some locales write a comma for the point. Returns what follows the number, or NULL. */
const char *gc_read_number(const char *text, double *number);

/* Reads the number that ends just before `end`. */
bool gc_read_number_before(const char *line, const char *end, double *number);

Micros gc_to_micros(double length_us);
