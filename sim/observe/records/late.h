/* Counts the records that miss the deadline, by when they arrived and by their causes.
 *
 * A record is late if its first processing ends after the deadline or gives it up, if it is lost, or if it
 * has waited for longer when the run ends. Only records that arrive after the warm-up count, once for each
 * group. A skipped record has no time of its own, so it counts as late with the share that its sample has
 * when the run ends.
 *
 * The time after the warm-up is cut into cells of one length, of which a whole number make a window. */
#pragma once

#include "observe/records/books.h"
#include "observe/records/late_sample.h"
#include "scenario/scenario.h"

typedef struct LateCount LateCount;

/* Returns NULL if the scenario has no deadline. No other function here takes NULL. */
LateCount *late_new(Books *books, const Scenario *scenario);
void late_event(LateCount *count, const TraceEvent *event);

/* These records of the group partition with that number have been processed for the first time. They are
 * `counted` if they arrived after the warm-up. */
void late_note_processed(LateCount *count, const TraceRecords *records, int number, OffsetRange range,
                         bool counted);

/* The run has ended, and these records of the group partition are still waiting, or are lost. */
void late_note_waiting(LateCount *count, int number, OffsetRange range);
void late_note_lost(LateCount *count, int number, OffsetRange range);

/* Counts the records that the sample stands for. The arguments are as for late_sample_estimate. */
void late_weigh_sample(LateCount *count, int sample, const Histogram *latency, Micros worst);

/* Enters the metrics and the budget into the result, whose `produced` is complete, and frees the count. */
void late_finish(LateCount *count);
