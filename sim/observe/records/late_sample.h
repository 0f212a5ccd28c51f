/* The share of late records in one of fast-forward's samples, and how well the sample knows it.
 *
 * Records are late in runs, for as long as a queue stays long, so they are far from independent. The error is
 * therefore found by the method of batch means: each consumer's records are dealt in long rows to a few
 * blocks, and the blocks are compared. */
#pragma once

#include "engine/histogram.h"

enum { LATE_BLOCKS = 32, LATE_ROW_RECORDS = 512 };

/* All zeros is empty. */
typedef struct LateSample {
    double records[LATE_BLOCKS];
    double late[LATE_BLOCKS];
} LateSample;

typedef struct LateEstimate {
    double share;
    double variance; /* that each further record adds to the number of late ones */
    double error;    /* the standard error of `share` */
    double unseen;   /* a share that may be late besides, if the sample holds too few to tell */
} LateEstimate;

/* `place` counts the records that this consumer has given to any sample. */
static inline void late_sample_add(LateSample *sample, int consumer, int64_t place, bool is_late)
{
    const int64_t block = ((int64_t)consumer * 13 + place / LATE_ROW_RECORDS) % LATE_BLOCKS;
    sample->records[block]++;
    sample->late[block] += is_late;
}

/* `latency` has the same records, and is not empty. `worst` is estimated for all that it stands for. */
LateEstimate late_sample_estimate(const LateSample *sample, const Histogram *latency, Micros worst,
                                  Micros deadline);
