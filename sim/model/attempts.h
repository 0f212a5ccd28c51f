/* Which attempt at a record this is, so that a record which is read again draws its work, and its chance of
 * failing, anew.
 *
 * For each group and partition it keeps how far anybody has come. Records below that are a replay. A replay
 * that goes on where it left off is the same attempt, and one that goes back is the next. */
#pragma once

#include "model/world.h"

/* One group's attempts at one partition. */
typedef struct PartitionAttempts {
    int64_t reached; /* every offset below it has been started on */
    Work first;
    int64_t replay_next; /* where the present replay would go on */
    int attempt;         /* of that replay */
    Work replay;
    OffsetRange common; /* no first attempt in it is in the top share `common_below` of the work */
    double common_below;
} PartitionAttempts;

typedef struct Attempts {
    const Scenario *scenario;
    PartitionAttempts *group_partitions;
    RandomKey *topic_keys;
    GHashTable *poison_failures; /* from a PoisonRecord to how often it has failed, by group */
} Attempts;

/* One group's reading of one partition, with one consumer's idea of how long records take. */
typedef struct Reading {
    int group;
    int partition;
    const WorkModel *model;
} Reading;

void attempts_init(Attempts *attempts, const World *world);
void attempts_clear(Attempts *attempts);

static inline PartitionAttempts *attempts_progress_of(const Attempts *attempts, Reading reading)
{
    return &attempts->group_partitions[scenario_group_partition(attempts->scenario, reading.group,
                                                                reading.partition)];
}

/* This is attempts_work without its short cut. */
Work *attempts_find_work(Attempts *attempts, Reading reading, OffsetRange *range);

/* The work of the attempt that starts at `range->first`. It cuts the range where the attempt changes. The
 * result is good until the next call for that group and partition. */
static inline Work *attempts_work(Attempts *attempts, Reading reading, OffsetRange *range)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    return range->first >= progress->reached && progress->first.model == reading.model
               ? &progress->first
               : attempts_find_work(attempts, reading, range);
}

/* The work of records that nobody has started on. */
Work *attempts_first_work(Attempts *attempts, Reading reading);

/* The work of the first attempt at a partition's records, as a run with that seed draws it. */
Work attempts_first_work_by_seed(const Scenario *scenario, uint64_t seed, int partition,
                                 const WorkModel *model);

/* The first record in `range` whose first attempt is in the top `share` of ordinary work, or its end. */
int64_t attempts_next_rare(Attempts *attempts, Reading reading, OffsetRange range, double share);

/* Counts one of the group's attempts at a poison record, and returns whether it fails. With NULL it is false.
 */
bool attempts_meet_poison(Attempts *attempts, int group, const PoisonRecord *poison);

/* Somebody has started on these records. An empty range says only how far they have come. */
static inline void attempts_note_started(Attempts *attempts, Reading reading, OffsetRange range)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    if (range.first < progress->reached)
        progress->replay_next = range.end;
    progress->reached = MAX(progress->reached, range.end);
}

/* Undoes attempts_note_started for the tail of its range, which will not be started on after all. */
void attempts_take_back(Attempts *attempts, Reading reading, OffsetRange range);
