/* A stretch is the next few records of a batch, timed ahead so that one timer serves for them all. It holds
 * records of one partition and one attempt. A record that is slow or may fail is a stretch of its own. */
#pragma once

#include "model/app/app.h"

enum { STRETCH_RECORDS = 64 };

typedef struct RecordStretch {
    int partition;
    OffsetRange offsets;
    int64_t reported; /* up to this offset */
    bool is_sum;      /* they are too many to time one by one, and finish evenly from `began` to `end` */
    TraceCause doom;  /* why its one record is bound to fail, or has failed */
    Micros began;
    Micros end;
    Micros ends[STRETCH_RECORDS]; /* unless it is a sum */
} RecordStretch;

typedef struct StretchTerms {
    bool is_one_record;
    double overhead_per_record_us;
} StretchTerms;

/* Cuts a stretch, whose partition, offsets and beginning are set, to its length, and times it. Returns
 * whether it is one slow, poison or stalled record. */
bool stretch_time(RecordStretch *stretch, App *app, Work *attempt, StretchTerms terms);

static inline int64_t stretch_size(const RecordStretch *stretch)
{
    return stretch->offsets.end - stretch->offsets.first;
}

/* When that record is finished. */
Micros stretch_end_of(const RecordStretch *stretch, int64_t offset);

/* The first offset that is not finished at `time`. */
int64_t stretch_unfinished_at(const RecordStretch *stretch, Micros time);
