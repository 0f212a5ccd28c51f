/* Reads from a JVM's GC log what stopped the application's threads. */
#pragma once

#include "engine/micros.h"
#include "import/core/files.h"

/* The lines of one kind that say that threads were held up while the others ran on. */
typedef struct HoldUps {
    int count;
    int first_line;
    double worst;
} HoldUps;

typedef struct GcLog {
    GArray *pauses;  /* of GcPause, in order and apart, with `at` from the log's first stamp */
    Micros span;     /* from its first stamp to its last */
    HoldUps stalls;  /* ZGC's, which are among the pauses; the worst is in microseconds */
    HoldUps pacing;  /* Shenandoah's, which are not; the worst is a percentage of a thread's time */
    HoldUps untimed; /* waits for the GC locker, and failures to get memory at all */
} GcLog;

/* Returns an empty array, which owns the GcLog values that are added to it. */
GPtrArray *gc_logs_new(void);

/* Orders GcPause values by their start, for g_array_sort. */
int gc_pause_compare_starts(const void *a, const void *b);

/* Reads unified logging (JDK 9 on), or the format of JDK 8. It adds a log to `logs` for each pod whose lines
 * in the file show a pause, and refuses a file with none. */
bool gc_log_read(const InputFile *file, GPtrArray *logs, GError **error);

/* One pause, as a single line shows it. */
typedef struct GcLinePause {
    Micros length;
    Micros from_stamp; /* to its start: a line is stamped when its pause ends, or on JDK 8 when it begins */
    Micros uptime;     /* of the JVM by the line's stamp, or NEVER */
} GcLinePause;

/* Every line that shows a pause holds one of these texts. The array ends with NULL. */
extern const char *const GC_PAUSE_SIGNS[];

/* For a reader that streams a log, and keeps its own clock. `line` has no collector's prefix. */
bool gc_line_read_pause(const char *line, GcLinePause *pause);
