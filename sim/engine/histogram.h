/* A weighted histogram of durations in constant memory. Each bucket is under 0.8% wide. */
#pragma once

#include "engine/assertion.h"
#include "engine/micros.h"

#include <glib.h>

enum {
    HISTOGRAM_PRECISION_BITS = 7,
    HISTOGRAM_RANGE_BITS = 46, /* two years */
    HISTOGRAM_BUCKETS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_PRECISION_BITS + 1) << HISTOGRAM_PRECISION_BITS,
};

/* All zeros is empty. */
typedef struct Histogram {
    double total_weight;
    Micros greatest;
    double weights[HISTOGRAM_BUCKETS];
} Histogram;

static inline int histogram_bucket_of(Micros value)
{
    const int shift =
        63 - __builtin_clzll((uint64_t)value | 1 << HISTOGRAM_PRECISION_BITS) - HISTOGRAM_PRECISION_BITS;
    return MIN((shift << HISTOGRAM_PRECISION_BITS) + (int)(value >> shift), HISTOGRAM_BUCKETS - 1);
}

/* `value` is not negative. A weight of 0 only notes it as a candidate for the greatest. */
static inline void histogram_add(Histogram *histogram, Micros value, double weight)
{
    RUN_ASSERT(value >= 0);
    histogram->weights[histogram_bucket_of(value)] += weight;
    histogram->total_weight += weight;
    histogram->greatest = MAX(histogram->greatest, value);
}

/* Adds the weights of `from`, each multiplied by `scale`. */
void histogram_merge(Histogram *into, const Histogram *from, double scale);

/* The least value that `share` of the weight does not exceed. The histogram is not empty. */
Micros histogram_quantile(const Histogram *histogram, double share);
