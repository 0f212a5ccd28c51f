/* A length of time that may vary. Draws invert the distribution at a keyed uniform number, so that they
 * change smoothly with its parameters. */
#pragma once

#include "engine/micros.h"
#include "engine/random.h"

#include <stdbool.h>

typedef enum DistributionKind {
    DISTRIBUTION_CONSTANT,
    DISTRIBUTION_EXPONENTIAL,
    DISTRIBUTION_LOGNORMAL,
    DISTRIBUTION_UNIFORM,
    DISTRIBUTION_PARETO,
    DISTRIBUTION_PERCENTILES,
} DistributionKind;

enum { DISTRIBUTION_MAX_POINTS = 16 };

typedef struct Percentile {
    double share; /* 0 to 1 */
    double value_us;
} Percentile;

/* All zeros is the constant 0. */
typedef struct Distribution {
    DistributionKind kind;
    double mean_us;
    double variance_us2; /* infinite for a Pareto shape of 2 or less */
    double location;     /* lognormal: mean of the logarithm; uniform and Pareto: the least value */
    double shape; /* lognormal: deviation of the logarithm; uniform: the greatest value; Pareto: index */
    int point_count;
    int first_bent; /* the lines up to this point and to all later ones are bent; 0 if none is */
    double bend;    /* a bent line rises as this power of the way along it */
    Percentile points[DISTRIBUTION_MAX_POINTS];
} Distribution;

Distribution distribution_constant(Micros value);
Distribution distribution_exponential(Micros mean);
Distribution distribution_uniform(Micros least, Micros greatest);
/* `shape` is above 1, so that there is a mean. */
Distribution distribution_pareto(double least_us, double shape);
/* 0 < median <= p99. */
Distribution distribution_lognormal_by_median(Micros median, Micros p99);
/* Returns false when no lognormal has this mean and p99: the p99 of one is from 1 to about 15 times its
 * mean. */
bool distribution_lognormal_by_mean(Micros mean, Micros p99, Distribution *result);
/* Straight lines between rising points, of which the first has share 0 and the last share 1. */
Distribution distribution_percentiles(const Percentile *points, int count);

/* The least and the greatest mean that any distribution with some percentiles can have. */
typedef struct MeanRange {
    double least_us;
    double greatest_us;
} MeanRange;

MeanRange distribution_mean_range(const Distribution *percentiles);

/* Bends the straight lines between the percentiles, which all stay in place, until the mean is `mean_us`.
 * That mean must lie within distribution_mean_range. */
void distribution_bend_to_mean(Distribution *percentiles, double mean_us);

/* The value below which `share` of all draws fall; 0 < share < 1. */
Micros distribution_quantile(const Distribution *distribution, double share);

/* The n-th draw of a key. */
static inline Micros distribution_draw(const Distribution *distribution, RandomKey key, uint64_t n)
{
    if (distribution->kind == DISTRIBUTION_CONSTANT)
        return (Micros)distribution->mean_us;
    return distribution_quantile(distribution, random_uniform(key, n));
}

static inline Micros distribution_next(const Distribution *distribution, RandomStream *stream)
{
    return distribution_draw(distribution, stream->key, stream->drawn++);
}

/* The sum of `count` draws in one: a gamma variate of that mean and variance, which must be finite. */
Micros distribution_draw_sum(const Distribution *distribution, RandomKey key, int64_t count);
