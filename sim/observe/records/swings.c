#include "observe/records/swings.h"

#include "engine/random.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* One consumer's lag in one of fast-forward's samples. */
typedef struct LagSample {
    double time_us;
    double powers[3]; /* the lag, its square and its cube, integrated over that time */
    double commits;
    double peaks; /* the lag just before each commit, summed */
    double highest_peak;
} LagSample;

typedef struct Committer {
    int sample; /* of its last records */
    bool is_sampling;
    bool has_skipped;
    Micros sampled_at; /* its last commit, if that was in a sample; or NEVER */
} Committer;

struct Swings {
    const Books *books;
    Committer *committers; /* by consumer */
    GArray *samples;       /* of LagSample, by their numbers */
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

Swings *swings_new(const Books *books)
{
    Swings *swings = g_new(Swings, 1);
    *swings = (Swings){.books = books,
                       .committers = g_new(Committer, (size_t)books->lineup->consumer_count),
                       .samples = g_array_new(FALSE, TRUE, sizeof(LagSample))};
    for (int i = 0; i < books->lineup->consumer_count; i++)
        swings->committers[i] = (Committer){.sample = NO_SAMPLE, .sampled_at = NEVER};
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
    committer->is_sampling = records->sample != NO_SAMPLE && records->kind != RECORDS_SKIPPED;
    if (records->sample != NO_SAMPLE)
        committer->sample = records->sample;
}

static LagSample *lag_sample_of(const Swings *swings, int number)
{
    if ((guint)number >= swings->samples->len)
        g_array_set_size(swings->samples, (guint)number + 1);
    return &g_array_index(swings->samples, LagSample, number);
}

static double own_lag(const Swings *swings, const TraceEvent *commit, Micros time)
{
    const PartitionList *held = swings->books->observer->ownership.consumers[commit->consumer].held;
    int64_t lag = 0;
    for (int i = 0; i < held->count; i++) {
        const int group_partition =
            lineup_group_partition(swings->books->lineup, commit->group, held->ids[i]);
        lag += arrivals_count(swings->books->logs[group_partition], time) -
               swings->books->committed[group_partition];
    }
    return (double)MAX(lag, 0);
}

/* One random moment stands for the time since the consumer's last commit. */
static void sample_cycle(Swings *swings, const TraceEvent *commit, const Committer *committer)
{
    LagSample *sample = lag_sample_of(swings, committer->sample);
    const double length_us = (double)(commit->at - committer->sampled_at);
    const Micros moment = commit->at - micros_round(length_us * random_next_uniform(&swings->chances));
    const double lag = own_lag(swings, commit, moment);
    const double peak = own_lag(swings, commit, commit->at);
    sample->time_us += length_us;
    sample->powers[0] += length_us * lag;
    sample->powers[1] += length_us * lag * lag;
    sample->powers[2] += length_us * lag * lag * lag;
    sample->commits++;
    sample->peaks += peak;
    sample->highest_peak = fmax(sample->highest_peak, peak);
}

void swings_note_commit(Swings *swings, const TraceEvent *commit)
{
    Committer *committer = &swings->committers[commit->consumer];
    const bool is_skipped = commit->cause == CAUSE_FAST_FORWARD;
    /* Auto-commits that are further apart make a sawtooth, which lag.c works out. */
    committer->has_skipped |= is_skipped && commit->spacing < BRIEF_GAP && committer->sample != NO_SAMPLE;
    const bool is_sampled = committer->is_sampling && !is_skipped;
    if (is_sampled && committer->sampled_at != NEVER)
        sample_cycle(swings, commit, committer);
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

/* The quantile at the normal deviate `z` of a gamma distribution with the same cumulants, by Wilson and
 * Hilferty's cube. */
static double quantile(const TotalLag *total, double z)
{
    if (total->variance <= 0)
        return total->mean;
    const double deviation = sqrt(total->variance);
    const double skew = CLAMP(total->third / (total->variance * deviation), 0.01, 2);
    return total->mean + deviation * 2 / skew * (pow(1 + skew * z / 6 - skew * skew / 36, 3) - 1);
}

bool swings_take_range(Swings *swings, double looks, CountRange *range)
{
    TotalLag total = {0};
    for (int i = 0; i < swings->books->lineup->consumer_count; i++) {
        Committer *committer = &swings->committers[i];
        if (committer->has_skipped && lag_sample_of(swings, committer->sample)->time_us > 0)
            add_consumer(&total, lag_sample_of(swings, committer->sample));
        committer->has_skipped = false;
    }
    if (total.ceiling == 0 || looks <= 0)
        return false;
    /* The share of all looks that lie above the highest of these ones. */
    const double above = -expm1(log(random_uniform(swings->books->result->fingerprint, 0)) / looks);
    const double z = gsl_cdf_ugaussian_Qinv(CLAMP(above, 1e-15, 0.5));
    range->least = llround(fmax(quantile(&total, -z), 0));
    range->most = llround(CLAMP(quantile(&total, z) + total.rise_to_peak, 0, total.ceiling));
    return true;
}
