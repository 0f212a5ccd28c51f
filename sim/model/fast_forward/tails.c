#include "model/fast_forward/tails.h"

#include "records/work.h"

#include <glib.h>
#include <math.h>

enum {
    MOST_SLICES = 96,
    FEWEST_RARE_DRAWS = 32, /* in a run: the worst latency follows one of them */
    MOST_RARE_SLICE = 10,   /* no more than one draw in 32 counts as rare */
    P99_SLICE = 13,
    WAITS_TO_SETTLE = 4, /* usual waits that are played around a rare draw */
};

/* The shares of records that lie above the p50 and the p99, and the standard error that a sample may leave in
 * either. */
static const double SHARES_ABOVE[] = {0.5, 0.01};
#define QUANTILE_ERROR 0.025
#define STEEPEST_SLOPE 0.5

/* The distribution in slices of falling weight: slice i holds the draws between the top shares 2^(-i/2) and
 * 2^(-(i+1)/2). */
typedef struct Slices {
    int count;
    double weight[MOST_SLICES];
    double value_us[MOST_SLICES];
} Slices;

static double share_from(double slice)
{
    return exp2(-slice / 2);
}

static Slices slice_up(const Distribution *distribution, const TailSetting *setting)
{
    Slices slices = {.count = (int)CLAMP(2 * log2(4 * fmax(setting->draws, 1)), 1, MOST_SLICES)};
    for (int i = 0; i < slices.count; i++) {
        slices.weight[i] = share_from(i) - share_from(i + 1);
        slices.value_us[i] =
            (double)distribution_quantile(distribution, 1 - share_from(i + 0.5)) * setting->slow_factor;
    }
    return slices;
}

/* The mean of (draw - level)^power over the draws above the level, in the first `count` slices. */
static double moment_above(const Slices *slices, int count, double level_us, int power)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double excess = slices->value_us[i] - level_us;
        if (excess > 0)
            sum += slices->weight[i] * (power == 0 ? 1 : power == 1 ? excess : excess * excess);
    }
    return sum;
}

/* A draw of length L keeps records waiting longer than x for a time of (L - x) / headroom. This is the x at
 * which such times add up to `share_above`. */
static double wait_at_us(const Slices *slices, const TailSetting *setting, double share_above)
{
    double low = 0;
    double high = slices->value_us[slices->count - 1];
    while (high - low > 0.01 * high + 1) {
        const double middle = (low + high) / 2;
        const double share =
            setting->draws_per_us * moment_above(slices, slices->count, middle, 1) / setting->headroom;
        *(share > share_above ? &low : &high) = middle;
    }
    return low;
}

/* The time above a quantile is a sum of Poisson many draws, and its error moves the quantile by as much. */
static double draws_for_quantile(const Slices *slices, int common, const TailSetting *setting,
                                 double share_above)
{
    const double wait_us = wait_at_us(slices, setting, share_above);
    const double beyond = moment_above(slices, slices->count, wait_us, 0);
    const double error_us = QUANTILE_ERROR * (wait_us + setting->usual_wait_us / 4);
    return beyond > 0 ? moment_above(slices, common, wait_us, 2) / pow(beyond * error_us, 2) : 0;
}

/* A draw also delays its own record, and so the p99 is at least that of the draws. The steeper they rise
 * there, the more of them it takes to place it. No sample places it on a cliff, so that counts as a slope. */
static double draws_for_own_p99(const Slices *slices, const TailSetting *setting)
{
    const double *value_us = &slices->value_us[P99_SLICE];
    const double slope = (value_us[1] - value_us[-1]) / G_LN2 / (value_us[0] + setting->usual_wait_us / 16);
    return pow(fmin(slope, STEEPEST_SLOPE) / QUANTILE_ERROR, 2) / share_from(P99_SLICE);
}

/* The records that are enough when the first `common` slices are sampled and the rest are played. */
static double sample_for(const Slices *slices, int common, const TailSetting *setting)
{
    const double mean = moment_above(slices, common, 0, 1);
    const double burstiness = mean > 0 ? moment_above(slices, common, 0, 2) / (2 * mean * mean) : 1;
    double sample = setting->even_sample * (setting->adds_to_queueing ? fmax(burstiness, 1) : 1);
    if (common > P99_SLICE + 1)
        sample = fmax(sample,
                      draws_for_own_p99(slices, setting) * setting->records_per_us / setting->draws_per_us);
    for (size_t i = 0; i < G_N_ELEMENTS(SHARES_ABOVE) && setting->delays_others; i++)
        sample = fmax(sample, draws_for_quantile(slices, common, setting, SHARES_ABOVE[i]) *
                                  setting->records_per_us / setting->draws_per_us);
    return sample;
}

/* The records that are played around the draws past the first `common` slices. */
static double records_around_rare(const Slices *slices, int common, const TailSetting *setting)
{
    double time_us = 0;
    for (int i = common; i < slices->count; i++)
        time_us +=
            slices->weight[i] * (slices->value_us[i] / (setting->delays_others ? setting->headroom : 1) +
                                 WAITS_TO_SETTLE * setting->usual_wait_us);
    return setting->draws * time_us * setting->records_per_us;
}

double tail_worst_us(const Distribution *distribution, double draws)
{
    return (double)distribution_quantile(distribution, 1 - 1 / CLAMP(draws, 2, 1e15));
}

bool tail_is_long(const Distribution *distribution, double draws)
{
    if (!isfinite(distribution->variance_us2))
        return true;
    return work_may_have_long_tail(distribution) &&
           tail_worst_us(distribution, draws) >
               distribution->mean_us + sqrt(distribution->variance_us2) * log(fmax(draws, 2)) + 1;
}

double tail_common_variation(const Distribution *distribution, double draws)
{
    const Slices slices =
        slice_up(distribution, &(TailSetting){.draws = draws / (4 * FEWEST_RARE_DRAWS), .slow_factor = 1});
    return fmax(moment_above(&slices, slices.count, 0, 2) / pow(distribution->mean_us, 2) - 1, 0);
}

double tail_share_of_time(const Distribution *distribution, double share)
{
    const Slices slices = slice_up(distribution, &(TailSetting){.draws = 1 / share / 4, .slow_factor = 1});
    return fmax(1 - moment_above(&slices, slices.count, 0, 1) / distribution->mean_us, 0);
}

TailPlan tail_plan(const Distribution *distribution, const TailSetting *setting)
{
    if (distribution->kind == DISTRIBUTION_CONSTANT)
        return (TailPlan){0, setting->even_sample};
    const Slices slices = slice_up(distribution, setting);
    TailPlan best = {0, sample_for(&slices, slices.count, setting)};
    if (!tail_is_long(distribution, setting->draws))
        return best;
    double least_played = HUGE_VAL;
    for (int common = MOST_RARE_SLICE; common < slices.count; common += 2) {
        if (common > MOST_RARE_SLICE && (share_from(common) * setting->draws < FEWEST_RARE_DRAWS ||
                                         slices.value_us[common] > setting->longest_common_us))
            break;
        const TailPlan plan = {share_from(common), sample_for(&slices, common, setting)};
        const double played = setting->samples * plan.sample + records_around_rare(&slices, common, setting);
        if (played < least_played) {
            best = plan;
            least_played = played;
        }
    }
    return best;
}
