/* The stop-the-world pauses in a JVM's GC log. */
#pragma once

#include "import/internal.h"

typedef struct GcLog {
    GArray *pauses; /* of Pause, with `at` from the log's first stamp */
    Micros span;    /* from its first stamp to its last */
} GcLog;

/* Unified logging (JDK 9 on), or the format of JDK 8. `log->pauses` is the caller's, and empty. */
bool gc_log_read(const InputFile *file, GcLog *log, GError **error);
