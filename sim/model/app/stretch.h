/* A stretch is the next few records of a batch, timed ahead so that one timer serves for them all. It holds
 * records of one partition and one attempt. A record that is slow or may fail is a stretch of its own. */
#pragma once

#include "model/app/app.h"

enum { STRETCH_RECORDS = 64, FEWEST_SUMMED = 24 };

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

/* This is stretch_time without its short cut. */
bool stretch_time_any(RecordStretch *stretch, App *app, Work *attempt, StretchTerms terms);

/* Cuts a stretch, whose partition, offsets and beginning are set, to its length, and times it. Returns
 * whether it is one slow, poison or stalled record. */
static inline bool stretch_time(RecordStretch *stretch, App *app, Work *attempt, StretchTerms terms)
{
    const OffsetRange offsets = stretch->offsets;
    const int64_t size = terms.is_one_record ? 1 : offsets.end - offsets.first;
    /* Nearly every stretch of a consumer that keeps up is a few ordinary records, at the ordinary speed. */
    if (size >= FEWEST_SUMMED || offsets.first < attempt->ordinary_run.first ||
        offsets.first + size > attempt->ordinary_run.end || terms.overhead_per_record_us > 0 ||
        app->stall > 0 || app->process->slow_factor != 1 || app->spec->failure_share > 0 ||
        app->spec->dependency != NULL)
        return stretch_time_any(stretch, app, attempt, terms);
    Micros end = stretch->began;
    for (int64_t i = 0; i < size; i++)
        stretch->ends[i] = end += work_of_ordinary_record(attempt, offsets.first + i);
    stretch->offsets.end = offsets.first + size;
    stretch->is_sum = false;
    stretch->end = end;
    return false;
}

static inline int64_t stretch_size(const RecordStretch *stretch)
{
    return stretch->offsets.end - stretch->offsets.first;
}

/* When that record is finished. */
static inline Micros stretch_end_of(const RecordStretch *stretch, int64_t offset)
{
    const int64_t place = offset - stretch->offsets.first;
    if (!stretch->is_sum)
        return stretch->ends[place];
    return stretch->began + micros_round((double)(stretch->end - stretch->began) * (double)(place + 1) /
                                         (double)stretch_size(stretch));
}

/* The first offset that is not finished at `time`. */
int64_t stretch_unfinished_at(const RecordStretch *stretch, Micros time);
