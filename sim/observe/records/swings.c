#include "observe/records/swings.h"

#include "engine/random.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* One consumer's lag in a regime's sample. */
typedef struct LagSample {
    double time_us;
    double powers[3]; /* the lag, its square and its cube, integrated over that time */
    double commits;
    double peaks; /* the lag just before each commit, summed */
    double highest_peak;
} LagSample;

typedef struct Committer {
    int regime; /* of its last records */
    bool is_sampling;
    bool has_skipped;
    Micros sampled_at; /* its last commit, if that was in a sample; or NEVER */
} Committer;

struct Swings {
    Committer *committers; /* by consumer */
    GArray *samples;       /* of LagSample, by regime */
    RandomStream chances;
};

/* The sum of independent lags, by its first three cumulants. */
typedef struct TotalLag {
    double mean;
    double variance;
    double third;
    double rise_to_peak; /* a look is taken at some consumer's commit */
    double ceiling;
} TotalLag;

Swings *swings_new(const Scenario *scenario)
{
    Swings *swings = g_new(Swings, 1);
    *swings = (Swings){.committers = g_new(Committer, (size_t)scenario->consumer_count),
                       .samples = g_array_new(FALSE, TRUE, sizeof(LagSample))};
    for (int i = 0; i < scenario->consumer_count; i++)
        swings->committers[i] = (Committer){.regime = NO_REGIME, .sampled_at = NEVER};
    return swings;
}

void swings_free(Swings *swings)
{
    g_free(swings->committers);
    g_array_unref(swings->samples);
    g_free(swings);
}

void swings_note_records(Swings *swings, const TraceRecords *records)
{
    Committer *committer = &swings->committers[records->consumer];
    committer->is_sampling = records->regime != NO_REGIME && records->kind != RECORDS_SKIPPED;
    if (records->regime != NO_REGIME)
        committer->regime = records->regime;
}

static LagSample *lag_sample_of(const Swings *swings, int regime)
{
    if ((guint)regime >= swings->samples->len)
        g_array_set_size(swings->samples, (guint)regime + 1);
    return &g_array_index(swings->samples, LagSample, regime);
}

static double own_lag(const Observer *observer, const TraceEvent *commit, Micros time)
{
    const PartitionList *held = observer->consumers[commit->consumer].held;
    int64_t lag = 0;
    for (int i = 0; i < partition_list_count(held); i++) {
        const int group_partition = scenario_group_partition(observer->scenario, commit->group, held->ids[i]);
        lag += arrivals_count(observer_log(observer, group_partition), time) -
               observer->lag.group_partitions[group_partition].base;
    }
    return (double)MAX(lag, 0);
}

/* One random moment stands for the time since the consumer's last commit. */
static void sample_cycle(const Observer *observer, const TraceEvent *commit, const Committer *committer)
{
    Swings *swings = observer->lag.swings;
    LagSample *sample = lag_sample_of(swings, committer->regime);
    const double length_us = (double)(commit->at - committer->sampled_at);
    const Micros moment = commit->at - micros_round(length_us * random_next_uniform(&swings->chances));
    const double lag = own_lag(observer, commit, moment);
    const double peak = own_lag(observer, commit, commit->at);
    sample->time_us += length_us;
    sample->powers[0] += length_us * lag;
    sample->powers[1] += length_us * lag * lag;
    sample->powers[2] += length_us * lag * lag * lag;
    sample->commits++;
    sample->peaks += peak;
    sample->highest_peak = fmax(sample->highest_peak, peak);
}

void swings_note_commit(const Observer *observer, const TraceEvent *commit)
{
    Committer *committer = &observer->lag.swings->committers[commit->consumer];
    const bool is_skipped = commit->cause == CAUSE_FAST_FORWARD;
    /* Auto-commits that are further apart make a sawtooth, which lag.c works out. */
    committer->has_skipped |= is_skipped && commit->length < BRIEF_GAP && committer->regime != NO_REGIME;
    const bool is_sampled = committer->is_sampling && !is_skipped;
    if (is_sampled && committer->sampled_at != NEVER)
        sample_cycle(observer, commit, committer);
    committer->sampled_at = is_sampled ? commit->at : NEVER;
}

static void add_consumer(TotalLag *total, const LagSample *sample)
{
    const double mean = sample->powers[0] / sample->time_us;
    const double square = sample->powers[1] / sample->time_us;
    const double mean_peak = sample->peaks / sample->commits;
    total->mean += mean;
    total->variance += square - mean * mean;
    total->third += sample->powers[2] / sample->time_us - 3 * mean * square + 2 * mean * mean * mean;
    total->rise_to_peak = fmax(total->rise_to_peak, mean_peak - mean);
    /* Peaks that are all alike, as under even arrivals, are not passed however long the run. */
    total->ceiling += 2 * sample->highest_peak - mean_peak;
}

/* Of a gamma distribution with the same cumulants, by Wilson and Hilferty's cube. `z` is a normal deviate. */
static double quantile(const TotalLag *total, double z)
{
    if (total->variance <= 0)
        return total->mean;
    const double deviation = sqrt(total->variance);
    const double skew = CLAMP(total->third / (total->variance * deviation), 0.01, 2);
    return total->mean + deviation * 2 / skew * (pow(1 + skew * z / 6 - skew * skew / 36, 3) - 1);
}

bool swings_take_range(const Observer *observer, double looks, CountRange *range)
{
    Swings *swings = observer->lag.swings;
    TotalLag total = {0};
    for (int i = 0; i < observer->scenario->consumer_count; i++) {
        Committer *committer = &swings->committers[i];
        if (committer->has_skipped && lag_sample_of(swings, committer->regime)->time_us > 0)
            add_consumer(&total, lag_sample_of(swings, committer->regime));
        committer->has_skipped = false;
    }
    if (total.ceiling == 0 || looks <= 0)
        return false;
    /* The share of all looks that lie above the highest of these ones. */
    const double above = -expm1(log(random_uniform(observer->result->fingerprint, 0)) / looks);
    const double z = gsl_cdf_ugaussian_Qinv(CLAMP(above, 1e-15, 0.5));
    range->least = llround(fmax(quantile(&total, -z), 0));
    range->most = llround(CLAMP(quantile(&total, z) + total.rise_to_peak, 0, total.ceiling));
    return true;
}
