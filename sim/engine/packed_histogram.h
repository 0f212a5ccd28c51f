/* Counts durations in the buckets of a Histogram, in about a tenth of its memory. It keeps only the octaves
 * from the least value to the greatest, with small counts. */
#pragma once

#include "engine/histogram.h"

/* All zeros is empty. */
typedef struct PackedHistogram {
    uint16_t *counts;
    int first_bucket;
    int bucket_count;
    Micros greatest;
    Histogram *carried; /* what has overflowed a count; NULL until something does */
} PackedHistogram;

/* This is packed_histogram_add without its short cut. */
void packed_histogram_add_anywhere(PackedHistogram *packed, int bucket);

static inline void packed_histogram_add(PackedHistogram *packed, Micros value)
{
    const int bucket = histogram_bucket_of(value);
    const unsigned place = (unsigned)(bucket - packed->first_bucket);
    packed->greatest = MAX(packed->greatest, value);
    if (G_LIKELY(place < (unsigned)packed->bucket_count && packed->counts[place] < UINT16_MAX))
        packed->counts[place]++;
    else
        packed_histogram_add_anywhere(packed, bucket);
}

/* Adds the counts to `into`, each with a weight of 1. */
void packed_histogram_unpack(const PackedHistogram *packed, Histogram *into);

void packed_histogram_clear(PackedHistogram *packed);
