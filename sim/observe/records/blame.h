/* Says what a late record is put down to.
 *
 * Each group partition has a debt: the time that it has lost to each cause since it last kept up. It loses
 * time while it has no holder, while its holder is hindered (troubles.h), and while more work arrives for its
 * holder than that can do. The debt stands until the partition has caught up, so the records that arrive
 * during the catching up are charged to the same causes, in proportion. A consumer's partitions share its
 * time, and so one that is behind passes its debt on to the others.
 *
 * A debt that is too small to explain a record's wait is not charged. The wait is then plain queueing, unless
 * the consumer is near its capacity for some reason that can be named. */
#pragma once

#include "observe/records/troubles.h"

typedef struct Blame Blame;

/* The shares of the causes, which add up to 1. */
typedef struct CauseShares {
    float of[BUDGET_CAUSE_COUNT];
} CauseShares;

static inline CauseShares cause_alone(BudgetCause cause)
{
    CauseShares shares = {0};
    shares.of[cause] = 1;
    return shares;
}

Blame *blame_new(const Books *books, const Scenario *scenario);
void blame_free(Blame *blame);

/* The observer has had the event. */
void blame_event(Blame *blame, const TraceEvent *event);

/* Takes all records that are processed for the first time, those of the warm-up too. */
void blame_note_records(Blame *blame, const TraceRecords *records, int number, OffsetRange range);

/* For a late record of the range that was last noted. */
CauseShares blame_record(const Blame *blame, int number, Micros latency);

/* For skipped records, of which some share may turn out to be late. */
BudgetCause blame_skipped(Blame *blame, const TraceRecords *records);

/* For the records that wait at the end of the run, of which the oldest arrived at `arrival`. */
CauseShares blame_waiting(Blame *blame, int number, Micros arrival);
