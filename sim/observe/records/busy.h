/* The share of its time that each consumer spends processing, for `busy_max`.
 *
 * A consumer's time is that in which its process runs, after the warm-up. Workers share their consumer's work
 * out. So do a library's handlers, but one partition's records are always worked on one after another, and so
 * the busiest partition counts too. A skipped record takes as long as those of its sample did on average. */
#pragma once

#include "observe/records/books.h"

typedef struct BusyWatch BusyWatch;

BusyWatch *busy_new(Books *books);
void busy_event(BusyWatch *watch, const TraceEvent *event);
void busy_note_records(BusyWatch *watch, const TraceRecords *records, int number);
void busy_end_warmup(BusyWatch *watch);

/* Enters the metric, and frees the watch. */
void busy_finish(BusyWatch *watch);
