#include "engine/distribution.h"

#include "engine/assertion.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* A single draw is cut here, so that sums of draws cannot overflow. No run is as long. */
#define LONGEST_DRAW_US ((double)(1000 * DAY))

/* This keeps the bend finite and above 0 for a mean at the very end of its range. */
#define LEAST_WAY_UP 1e-9

Distribution distribution_constant(Micros value)
{
    return (Distribution){.kind = DISTRIBUTION_CONSTANT, .mean_us = (double)value};
}

Distribution distribution_exponential(Micros mean)
{
    double mean_us = (double)mean;
    return (Distribution){
        .kind = DISTRIBUTION_EXPONENTIAL, .mean_us = mean_us, .variance_us2 = mean_us * mean_us};
}

Distribution distribution_uniform(Micros least, Micros greatest)
{
    double width = (double)(greatest - least);
    return (Distribution){.kind = DISTRIBUTION_UNIFORM,
                          .mean_us = (double)least + width / 2,
                          .variance_us2 = width * width / 12,
                          .location = (double)least,
                          .shape = (double)greatest};
}

Distribution distribution_pareto(double least_us, double shape)
{
    double mean = least_us * shape / (shape - 1);
    return (Distribution){.kind = DISTRIBUTION_PARETO,
                          .mean_us = mean,
                          .variance_us2 = shape > 2 ? mean * mean / (shape * (shape - 2)) : HUGE_VAL,
                          .location = least_us,
                          .shape = shape};
}

static Distribution lognormal(double location, double shape)
{
    double mean = exp(location + shape * shape / 2);
    return (Distribution){.kind = DISTRIBUTION_LOGNORMAL,
                          .mean_us = mean,
                          .variance_us2 = mean * mean * expm1(shape * shape),
                          .location = location,
                          .shape = shape};
}

Distribution distribution_lognormal_by_median(Micros median, Micros p99)
{
    return lognormal(log((double)median), log((double)p99 / (double)median) / gsl_cdf_ugaussian_Pinv(0.99));
}

bool distribution_lognormal_by_mean(Micros mean, Micros p99, Distribution *result)
{
    /* log(p99 / mean) = z * shape - shape^2 / 2; the smaller root has the lighter tail. */
    double z = gsl_cdf_ugaussian_Pinv(0.99);
    double discriminant = z * z - 2 * log((double)p99 / (double)mean);
    if (p99 < mean || discriminant < 0)
        return false;
    double shape = z - sqrt(discriminant);
    *result = lognormal(log((double)mean) - shape * shape / 2, shape);
    return true;
}

static bool is_bent(const Distribution *table, int point)
{
    return table->first_bent > 0 && point >= table->first_bent;
}

static void work_out_moments(Distribution *table)
{
    double mean_square = 0;
    table->mean_us = 0;
    for (int i = 1; i < table->point_count; i++) {
        const double share = table->points[i].share - table->points[i - 1].share;
        const double low = table->points[i - 1].value_us;
        const double high = table->points[i].value_us;
        if (is_bent(table, i)) {
            const double mean_rise = (high - low) / (table->bend + 1);
            table->mean_us += share * (low + mean_rise);
            mean_square +=
                share * (low * (low + 2 * mean_rise) + (high - low) * (high - low) / (2 * table->bend + 1));
        } else {
            table->mean_us += share * (low + high) / 2;
            mean_square += share * (low * low + low * high + high * high) / 3;
        }
    }
    table->variance_us2 = fmax(0, mean_square - table->mean_us * table->mean_us);
}

Distribution distribution_percentiles(const Percentile *points, int count)
{
    g_assert(count >= 2 && count <= DISTRIBUTION_MAX_POINTS);
    Distribution table = {.kind = DISTRIBUTION_PERCENTILES, .point_count = count};
    for (int i = 0; i < count; i++)
        table.points[i] = points[i];
    work_out_moments(&table);
    return table;
}

/* The means that are within reach while the lines before the point `first_bent` stay straight. */
static MeanRange range_from(const Distribution *table, int first_bent)
{
    MeanRange range = {0, 0};
    for (int i = 1; i < table->point_count; i++) {
        const double share = table->points[i].share - table->points[i - 1].share;
        const double low = table->points[i - 1].value_us;
        const double high = table->points[i].value_us;
        range.least_us += share * (i < first_bent ? (low + high) / 2 : low);
        range.greatest_us += share * (i < first_bent ? (low + high) / 2 : high);
    }
    return range;
}

MeanRange distribution_mean_range(const Distribution *percentiles)
{
    return range_from(percentiles, 1);
}

void distribution_bend_to_mean(Distribution *percentiles, double mean_us)
{
    /* The doubt is nearly all in the tail, so the lower half stays straight if the mean allows it. */
    int first_bent = 1;
    while (percentiles->points[first_bent].share <= 0.5)
        first_bent++;
    MeanRange range = range_from(percentiles, first_bent);
    if (mean_us <= range.least_us || mean_us >= range.greatest_us)
        range = range_from(percentiles, first_bent = 1);
    if (range.greatest_us <= range.least_us)
        return;
    /* A line that rises as the power k has its mean 1 / (k + 1) of the way up. */
    const double way_up = (mean_us - range.least_us) / (range.greatest_us - range.least_us);
    percentiles->first_bent = first_bent;
    percentiles->bend = 1 / fmin(fmax(way_up, LEAST_WAY_UP), 1 - LEAST_WAY_UP) - 1;
    work_out_moments(percentiles);
}

static double interpolate(const Distribution *table, double share)
{
    const Percentile *high = &table->points[1];
    while (high->share < share)
        high++;
    const Percentile *low = high - 1;
    const double rise = high->value_us - low->value_us;
    if (is_bent(table, (int)(high - table->points)))
        return low->value_us + rise * pow((share - low->share) / (high->share - low->share), table->bend);
    return low->value_us + rise * (share - low->share) / (high->share - low->share);
}

static double quantile_us(const Distribution *distribution, double share)
{
    switch (distribution->kind) {
    case DISTRIBUTION_EXPONENTIAL:
        return gsl_cdf_exponential_Qinv(1 - share, distribution->mean_us);
    case DISTRIBUTION_LOGNORMAL:
        return gsl_cdf_lognormal_Pinv(share, distribution->location, distribution->shape);
    case DISTRIBUTION_UNIFORM:
        return gsl_cdf_flat_Pinv(share, distribution->location, distribution->shape);
    case DISTRIBUTION_PARETO:
        return gsl_cdf_pareto_Pinv(share, distribution->shape, distribution->location);
    case DISTRIBUTION_PERCENTILES:
        return interpolate(distribution, share);
    case DISTRIBUTION_CONSTANT:
        break;
    }
    return distribution->mean_us;
}

Micros distribution_quantile(const Distribution *distribution, double share)
{
    double value_us = quantile_us(distribution, share);
    return micros_round(value_us < LONGEST_DRAW_US ? value_us : LONGEST_DRAW_US);
}

Micros distribution_draw_sum(const Distribution *distribution, RandomKey key, int64_t count)
{
    double mean_us = distribution->mean_us * (double)count;
    if (distribution->variance_us2 <= 0)
        return micros_round(mean_us);
    RUN_ASSERT(isfinite(distribution->variance_us2));
    double scale = distribution->variance_us2 / distribution->mean_us;
    RandomStream stream = {.key = key};
    gsl_rng generator = random_as_gsl(&stream);
    return micros_round(gsl_ran_gamma(&generator, mean_us / scale, scale));
}
