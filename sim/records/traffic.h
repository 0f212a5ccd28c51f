/* What is written to one topic. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* From `from` on, the topic has this many partitions. */
typedef struct TopicSize {
    Micros from;
    int partitions;
} TopicSize;

typedef struct Traffic {
    double rate; /* records a second, over all partitions */
    bool even;   /* evenly spaced and to the partitions in turn, rather than Poisson */
    int64_t backlog;
    int size_count;
    TopicSize *sizes; /* rising; the first is from time 0 */
} Traffic;

/* The expected number of records from time 0 to `time`, without the backlog. It never falls. */
static inline double traffic_mass(const Traffic *traffic, Micros time)
{
    return traffic->rate * 1e-6 * (double)time;
}

/* About when the mass is reached; NEVER if it is not. */
static inline Micros traffic_time_of_mass(const Traffic *traffic, double mass)
{
    return traffic->rate > 0 ? micros_round(mass * (double)SECOND / traffic->rate) : NEVER;
}

static inline int traffic_partitions_at(const Traffic *traffic, Micros time)
{
    int size = traffic->size_count - 1;
    while (size > 0 && traffic->sizes[size].from > time)
        size--;
    return traffic->sizes[size].partitions;
}

/* When the topic next grows, or NEVER. */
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
