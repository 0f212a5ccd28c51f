/* The order of the records in the queue, as runs of one partition each.
 *
 * While the application does not poll, fetches go on and bring a record or two each. The queue then holds
 * up to queued.min.messages runs, 100,000 by default. So all but the first and the last of a long list are
 * packed, at about two bytes each. */
#pragma once

#include "model/client/holdings.h"

/* Queued records of one partition. They begin where its run before this one ends, or else at its position. */
typedef struct QueuedRun {
    Holding *holding;
    int64_t end;
} QueuedRun;

enum { RUNS_IN_PAGE = 256 };

typedef struct RunPage {
    QueuedRun *runs;
    int count;
    int capacity;
} RunPage;

/* All zeros is empty. `front` has a run unless the list is empty, and `back` has one if any are packed. */
typedef struct RunList {
    RunPage front;
    int taken;     /* of those in `front` */
    GQueue packed; /* of GBytes, each of which holds a full page */
    RunPage back;
} RunList;

void run_list_clear(RunList *list);

static inline bool run_list_is_empty(const RunList *list)
{
    return list->front.count == 0;
}

/* These three need a list that is not empty. */
static inline QueuedRun run_list_first(const RunList *list)
{
    return list->front.runs[list->taken];
}

static inline QueuedRun *run_list_last(const RunList *list)
{
    const RunPage *page = list->back.count > 0 ? &list->back : &list->front;
    return &page->runs[page->count - 1];
}

void run_list_drop_first(RunList *list);

void run_list_append(RunList *list, QueuedRun run);
