/* How long records take to process. Work is keyed by partition, offset and attempt, never by batch or by
 * consumer, so that runs with other settings meet the same records. */
#pragma once

#include "engine/distribution.h"
#include "engine/searchable_bits.h"
#include "records/offset_set.h"

#define POISON_TAKES_USUAL ((Micros)-1)

/* A poison record is slow on every attempt, or fails, or both, whoever reads it. */
typedef struct PoisonRecord {
    int partition;
    int64_t offset;
    Micros takes;  /* or POISON_TAKES_USUAL */
    int64_t fails; /* so many of each group's attempts at it fail; INT64_MAX stands for all */
} PoisonRecord;

typedef struct WorkModel {
    Distribution ordinary;
    double slow_share; /* the chance that a record is a slow one */
    Distribution slow;
} WorkModel;

/* One attempt at one partition's records. */
typedef struct Work {
    const WorkModel *model;
    RandomKey ordinary_key;
    OffsetRange ordinary_run; /* known to hold no slow or poison record */
    RandomKey key;
    const PoisonRecord *poison; /* the partition's own, by offset */
    int poison_count;
    OffsetRange sound_run; /* known to hold no record that fails by chance */
} Work;

/* `model` and `poison` outlive the result, which needs no clean-up. */
Work work_begin(const WorkModel *model, RandomKey partition_key, int attempt, const PoisonRecord *poison,
                int poison_count);

/* Makes `ordinary_run` begin at that offset. */
void work_find_ordinary_run(Work *work, int64_t from);

/* The first slow or poison record in `range`, or its end. */
static inline int64_t work_next_unusual(Work *work, OffsetRange range)
{
    if (range.first < work->ordinary_run.first || range.first >= work->ordinary_run.end)
        work_find_ordinary_run(work, range.first);
    return work->ordinary_run.end < range.end ? work->ordinary_run.end : range.end;
}

/* No other kind of distribution reaches further out than an exponential one. */
static inline bool work_may_have_long_tail(const Distribution *distribution)
{
    return distribution->kind == DISTRIBUTION_LOGNORMAL || distribution->kind == DISTRIBUTION_PARETO ||
           distribution->kind == DISTRIBUTION_PERCENTILES;
}

/* The first record in `range` whose ordinary work is in the top `share` of all, or its end. Work
 * without a long tail has none that is rare. A share of more than one in some thousands costs a look at each
 * record. */
int64_t work_next_in_tail(const Work *work, OffsetRange range, double share);

/* The first record in `range` at which this attempt fails by chance, or its end. `share` is the same in every
 * call for one Work. */
int64_t work_next_failing(Work *work, double share, OffsetRange range);

/* NULL unless it is a poison record. */
const PoisonRecord *work_poison_at(const Work *work, int64_t offset);

/* The same as work_of_record, for a record that is known to be neither slow nor poison. */
static inline Micros work_of_ordinary_record(const Work *work, int64_t offset)
{
    const Distribution *ordinary = &work->model->ordinary;
    if (!work_may_have_long_tail(ordinary))
        return distribution_draw(ordinary, work->ordinary_key, (uint64_t)offset);
    return distribution_quantile(
        ordinary, random_uniform_of_bits(searchable_bits(work->ordinary_key, (uint64_t)offset)));
}

Micros work_of_record(Work *work, int64_t offset);

/* The total work, in one draw, of a range that holds only ordinary records. It has the right mean and
 * variance, but is not the sum of what work_of_record gives. */
Micros work_of_ordinary_range(const Work *work, OffsetRange range);
