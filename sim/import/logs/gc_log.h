/* What stops the application's threads, by a JVM's GC log. */
#pragma once

#include "import/internal.h"

/* The lines of one kind that say that threads were held up while the others ran on. */
typedef struct HoldUps {
    int count;
    int first_line;
    double worst;
} HoldUps;

typedef struct GcLog {
    GArray *pauses;  /* of Pause, in order and apart, with `at` from the log's first stamp */
    Micros span;     /* from its first stamp to its last */
    HoldUps stalls;  /* ZGC's, which are among the pauses; the worst is in microseconds */
    HoldUps pacing;  /* Shenandoah's, which are not; the worst is a percentage of a thread's time */
    HoldUps untimed; /* waits for the GC locker, and failures to get memory at all */
} GcLog;

GPtrArray *gc_logs_new(void);

/* Reads unified logging (JDK 9 on), or the format of JDK 8. It adds a log to `logs` for each pod whose lines
 * the file holds. */
bool gc_log_read(const InputFile *file, GPtrArray *logs, GError **error);
