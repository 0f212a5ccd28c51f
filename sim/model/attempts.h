/* Which attempt at a record this is, for each group partition, so that a record read again draws its work
 * anew. */
#pragma once

#include "model/world.h"

typedef struct GroupPartitionAttempts {
    int64_t reached;     /* every offset below it has been started on */
    int64_t replay_next; /* where the present replay would go on */
    int attempt;         /* of that replay */
    Work first;
    Work replay;
    OffsetRange common; /* no first attempt in it is in the top `common_below` of the work */
    double common_below;
} GroupPartitionAttempts;

typedef struct Attempts {
    const World *world;
    GroupPartitionAttempts *group_partitions;
    RandomKey *topic_keys;
} Attempts;

/* One group's reading of one partition, with one consumer's idea of how long records take. */
typedef struct Reading {
    int group;
    int partition;
    const WorkModel *model;
} Reading;

void attempts_init(Attempts *attempts, const World *world);
void attempts_clear(Attempts *attempts);

/* The work of the attempt that starts at `range->first`. It cuts the range where the attempt changes. */
Work *attempts_work(Attempts *attempts, Reading reading, OffsetRange *range);

/* The work of records that nobody has started on. */
Work *attempts_first_work(Attempts *attempts, Reading reading);

/* The first record in `range` whose first attempt is in the top `share` of ordinary work, or its end. */
int64_t attempts_next_rare(Attempts *attempts, Reading reading, OffsetRange range, double share);

void attempts_note_started(Attempts *attempts, Reading reading, OffsetRange range);

/* For the tail of a range that was noted but will not be started on after all. */
void attempts_take_back(Attempts *attempts, Reading reading, OffsetRange range);
