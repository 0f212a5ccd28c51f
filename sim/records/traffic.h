/* What is written to one topic: how fast, to which partitions, and how the topic grows. A `hint` only
 * speeds up the search of a curve; start it at 0. */
#pragma once

#include "records/curve.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

/* From `from` on, the topic has this many partitions. */
typedef struct TopicSize {
    Micros from;
    int partitions;
} TopicSize;

typedef struct Traffic {
    double rate;             /* records a second, over all partitions, unless there is a curve */
    RateCurve curve;         /* it has no pieces where the rate is constant */
    bool even;               /* evenly spaced and to the partitions in turn, rather than Poisson */
    int64_t backlog;         /* records there at time 0, over all partitions */
    const int64_t *backlogs; /* those of the first partitions, one by one; NULL where weights spread them */
    int backlog_count;
    Micros created_at; /* before this the topic has no partitions, and its curve is at 0 */
    int size_count;
    TopicSize *sizes; /* rising; the first is from time 0 */
    /* For each partition the sum of the weights below it, and last the sum of all. NULL without weights. */
    const double *weight_sums;
    double hot_share; /* without weights, partition 0's share, if it is above 0; the others share the rest */
} Traffic;

static inline bool traffic_varies(const Traffic *traffic)
{
    return traffic->curve.count > 0;
}

static inline bool traffic_is_weighted(const Traffic *traffic)
{
    return traffic->weight_sums != NULL || traffic->hot_share > 0;
}

/* The partition's share of the records while the topic has `size` partitions. */
double traffic_share(const Traffic *traffic, int partition, int size);

/* The busiest partition's share of the records, once the topic has all its partitions. */
double traffic_greatest_share(const Traffic *traffic);

int64_t traffic_backlog_of(const Traffic *traffic, int partition);

/* The expected number of records from time 0 to `time`, without the backlog. It never falls. */
static inline double traffic_mass_near(const Traffic *traffic, Micros time, int *hint)
{
    return traffic_varies(traffic) ? curve_mass(&traffic->curve, time, hint)
                                   : traffic->rate * 1e-6 * (double)time;
}

static inline double traffic_mass(const Traffic *traffic, Micros time)
{
    return traffic_mass_near(traffic, time, &(int){0});
}

/* The time, give or take rounding, at which the mass is reached. It is NEVER if it is not reached. */
static inline Micros traffic_time_of_mass(const Traffic *traffic, double mass, int *hint)
{
    if (traffic_varies(traffic))
        return curve_time_of_mass(&traffic->curve, mass, hint);
    return traffic->rate > 0 ? micros_round(mass * (double)SECOND / traffic->rate) : NEVER;
}

static inline double traffic_rate(const Traffic *traffic, Micros time, int *hint)
{
    return traffic_varies(traffic) ? curve_rate(&traffic->curve, time, hint) : traffic->rate;
}

static inline int traffic_partitions_at(const Traffic *traffic, Micros time)
{
    if (traffic->created_at > MAX(time, 0))
        return 0;
    int size = traffic->size_count - 1;
    while (size > 0 && traffic->sizes[size].from > time)
        size--;
    return traffic->sizes[size].partitions;
}

/* When the topic next grows, or NEVER. Its creation is no growth. */
static inline Micros traffic_next_growth(const Traffic *traffic, Micros time)
{
    for (int size = 0; size < traffic->size_count; size++)
        if (traffic->sizes[size].from > time)
            return traffic->sizes[size].from;
    return NEVER;
}

static inline int traffic_most_partitions(const Traffic *traffic)
{
    return traffic->sizes[traffic->size_count - 1].partitions;
}
