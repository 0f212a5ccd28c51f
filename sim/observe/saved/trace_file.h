/* A saved trace, which is one JSON object a line. Each line has "at_s" and "event". The first is the
 * "lineup", the last is the "end", and between them come the events in order of time. The end of a simulated
 * run also has its "accounts" of records.
 *
 * Reading passes the events to an observer, just as a run does, so the result is told in the same words. */
#pragma once

#include "observe/result.h"

#include <stdio.h>

typedef struct TraceWriter {
    FILE *file; /* the caller checks it for errors, and closes it */
    const Lineup *lineup;
    bool with_commits; /* they are nearly all of such a file, and reading needs none */
} TraceWriter;

void trace_file_begin(const TraceWriter *writer);
void trace_file_add(const TraceWriter *writer, const TraceEvent *event);
void trace_file_end(const TraceWriter *writer, const RunResult *result);

/* Returns a new result, or NULL with an error that names the file, the line and the cause. Two threads must
 * not call it at once, since cJSON's parser writes a global. */
RunResult *trace_file_read(const char *path, bool with_timeline, GError **error);
