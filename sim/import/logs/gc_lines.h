/* A JVM's own lines, out of what kubectl, a container runtime or a log collector has made of them. */
#pragma once

#include "import/internal.h"

typedef struct GcLine {
    const char *text;   /* without the collector's prefix; NULL for a part that the next line completes */
    const char *source; /* the pod or container that wrote it; empty if the prefix names none */
    Micros collected;   /* the collector's own stamp, or NEVER */
} GcLine;

typedef struct GcLines GcLines;

GcLines *gc_lines_new(void);
void gc_lines_free(GcLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcLines, gc_lines_free)

/* The result's strings last until the next call. */
GcLine gc_lines_unwrap(GcLines *lines, const char *written);
