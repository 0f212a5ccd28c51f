#include "engine/histogram.h"

#include "engine/assertion.h"

#include <glib.h>

enum { PER_OCTAVE = 1 << HISTOGRAM_PRECISION_BITS };

static int bucket_of(Micros value)
{
    int shift = 63 - __builtin_clzll((uint64_t)value | PER_OCTAVE) - HISTOGRAM_PRECISION_BITS;
    return MIN(shift * PER_OCTAVE + (int)(value >> shift), HISTOGRAM_BUCKETS - 1);
}

static Micros middle_of(int bucket)
{
    int shift = MAX(bucket / PER_OCTAVE - 1, 0);
    return ((Micros)(bucket - shift * PER_OCTAVE) << shift) + ((Micros)1 << shift) / 2;
}

void histogram_add(Histogram *histogram, Micros value, double weight)
{
    RUN_ASSERT(value >= 0);
    histogram->weights[bucket_of(value)] += weight;
    histogram->total_weight += weight;
    histogram->greatest = MAX(histogram->greatest, value);
}

void histogram_merge(Histogram *into, const Histogram *from, double scale)
{
    for (int bucket = bucket_of(from->greatest); bucket >= 0; bucket--)
        into->weights[bucket] += from->weights[bucket] * scale;
    into->total_weight += from->total_weight * scale;
    into->greatest = MAX(into->greatest, from->greatest);
}

Micros histogram_quantile(const Histogram *histogram, double share)
{
    const int last = bucket_of(histogram->greatest);
    double below = 0;
    for (int bucket = 0; bucket < last; bucket++) {
        below += histogram->weights[bucket];
        if (below > 0 && below >= share * histogram->total_weight)
            return middle_of(bucket);
    }
    return histogram->greatest;
}
