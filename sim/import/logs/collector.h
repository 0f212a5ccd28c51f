/* Recovers a process's own lines from what kubectl, a container runtime or a log collector has made of
 * them. */
#pragma once

#include "engine/micros.h"

#include <glib.h>

typedef struct CollectedLine {
    const char *text;   /* without the collector's prefix; NULL for a part that the next line completes */
    const char *source; /* the pod or container that wrote it; empty if the prefix names none */
    Micros collected;   /* the collector's own stamp, or NEVER */
} CollectedLine;

typedef struct Collector Collector;

Collector *collector_new(void);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

/* Takes the lines of one file in their order. The result's strings last until the next call. */
CollectedLine collector_unwrap(Collector *collector, const char *written);
