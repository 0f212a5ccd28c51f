#include "engine/packed_histogram.h"

#include <string.h>

static void widen_to(PackedHistogram *packed, int bucket)
{
    const int octave = bucket >> HISTOGRAM_PRECISION_BITS << HISTOGRAM_PRECISION_BITS;
    const int old_first = packed->counts != NULL ? packed->first_bucket : octave;
    const int first = MIN(old_first, octave);
    const int end = MAX(old_first + packed->bucket_count, octave + (1 << HISTOGRAM_PRECISION_BITS));
    uint16_t *counts = g_new0(uint16_t, (size_t)(end - first));
    if (packed->counts != NULL)
        memcpy(counts + (old_first - first), packed->counts, (size_t)packed->bucket_count * sizeof *counts);
    g_free(packed->counts);
    packed->counts = counts;
    packed->first_bucket = first;
    packed->bucket_count = end - first;
}

void packed_histogram_add_anywhere(PackedHistogram *packed, int bucket)
{
    if (bucket < packed->first_bucket || bucket >= packed->first_bucket + packed->bucket_count)
        widen_to(packed, bucket);
    uint16_t *count = &packed->counts[bucket - packed->first_bucket];
    if (*count == UINT16_MAX) {
        if (packed->carried == NULL)
            packed->carried = g_new0(Histogram, 1);
        packed->carried->weights[bucket] += *count;
        *count = 0;
    }
    ++*count;
}

void packed_histogram_unpack(const PackedHistogram *packed, Histogram *into)
{
    for (int place = 0; place < packed->bucket_count; place++) {
        const int bucket = packed->first_bucket + place;
        const double count =
            packed->counts[place] + (packed->carried != NULL ? packed->carried->weights[bucket] : 0);
        into->weights[bucket] += count;
        into->total_weight += count;
    }
    into->greatest = MAX(into->greatest, packed->greatest);
}

void packed_histogram_clear(PackedHistogram *packed)
{
    g_free(packed->counts);
    g_free(packed->carried);
}
