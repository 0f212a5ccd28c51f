#include "engine/histogram.h"

#include <glib.h>

enum { PER_OCTAVE = 1 << HISTOGRAM_PRECISION_BITS };

static Micros middle_of(int bucket)
{
    int shift = MAX(bucket / PER_OCTAVE - 1, 0);
    return ((Micros)(bucket - shift * PER_OCTAVE) << shift) + ((Micros)1 << shift) / 2;
}

void histogram_merge(Histogram *into, const Histogram *from, double scale)
{
    for (int bucket = histogram_bucket_of(from->greatest); bucket >= 0; bucket--)
        into->weights[bucket] += from->weights[bucket] * scale;
    into->total_weight += from->total_weight * scale;
    into->greatest = MAX(into->greatest, from->greatest);
}

Micros histogram_quantile(const Histogram *histogram, double share)
{
    const int last = histogram_bucket_of(histogram->greatest);
    double below = 0;
    for (int bucket = 0; bucket < last; bucket++) {
        below += histogram->weights[bucket];
        if (below > 0 && below >= share * histogram->total_weight)
            return middle_of(bucket);
    }
    return histogram->greatest;
}
