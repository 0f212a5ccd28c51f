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
    double longest_stall_s;
} LagSample;

typedef struct Committer {
    int sample;       /* of its last records in steady running */
    int pause_sample; /* of its last records, if they follow a GC pause; or NO_SAMPLE */
    bool is_sampling;
    Micros sampling_since; /* a pause's window counts from the commit before it */
    bool has_skipped;
    Micros sampled_at; /* its last commit, if that was in a sample; or NEVER */
    Micros played_at;  /* its last commit, if that was not skipped; or NEVER */
    double skipped;    /* records, since the last range was taken */
    LagSample paused;  /* of those of them that follow pauses, with a record as the unit of time */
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
        swings->committers[i] = (Committer){
            .sample = NO_SAMPLE, .pause_sample = NO_SAMPLE, .sampled_at = NEVER, .played_at = NEVER};
    return swings;
}

void swings_free(Swings *swings)
{
    g_free(swings->committers);
    g_array_unref(swings->samples);
    g_free(swings);
}

static LagSample *lag_sample_of(const Swings *swings, int number)
{
    if ((guint)number >= swings->samples->len)
        g_array_set_size(swings->samples, (guint)number + 1);
    return &g_array_index(swings->samples, LagSample, number);
}

static void mix_in(LagSample *mixture, const LagSample *part, double weight)
{
    if (part->time_us == 0)
        return;
    mixture->time_us += weight;
    for (int i = 0; i < 3; i++)
        mixture->powers[i] += weight * part->powers[i] / part->time_us;
    mixture->highest_peak = fmax(mixture->highest_peak, part->highest_peak);
}

void swings_note_records(Swings *swings, const TraceRecords *records)
{
    Committer *committer = &swings->committers[records->consumer];
    const bool was_sampling = committer->is_sampling;
    committer->is_sampling = records->sample != NO_SAMPLE && records->kind != RECORDS_SKIPPED;
    if (committer->is_sampling && !was_sampling)
        committer->sampling_since =
            records->follows_pause ? MIN(committer->played_at, records->first_end) : records->first_end;
    committer->pause_sample = records->follows_pause ? records->sample : NO_SAMPLE;
    if (records->sample != NO_SAMPLE && !records->follows_pause)
        committer->sample = records->sample;
    if (records->kind != RECORDS_SKIPPED)
        return;
    const double count = (double)(records->range.end - records->range.first);
    committer->skipped += count;
    if (records->follows_pause)
        mix_in(&committer->paused, lag_sample_of(swings, records->sample), count);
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
static void sample_cycle(Swings *swings, const TraceEvent *commit, int number, Micros since)
{
    LagSample *sample = lag_sample_of(swings, number);
    const double length_us = (double)(commit->at - since);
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
    const bool follows_pause = committer->pause_sample != NO_SAMPLE;
    /* The cycle that holds the pause itself begins before its window does. */
    const Micros since = follows_pause ? committer->played_at : committer->sampled_at;
    if (is_sampled && since != NEVER)
        sample_cycle(swings, commit, follows_pause ? committer->pause_sample : committer->sample, since);
    committer->sampled_at = is_sampled && !follows_pause ? commit->at : NEVER;
    committer->played_at = is_skipped ? NEVER : commit->at;
}

double *swings_longest_stall_s(Swings *swings, int consumer, Micros since)
{
    const Committer *committer = &swings->committers[consumer];
    const int number = committer->pause_sample != NO_SAMPLE ? committer->pause_sample : committer->sample;
    const bool is_sampled = committer->is_sampling && committer->sampling_since <= since;
    return is_sampled ? &lag_sample_of(swings, number)->longest_stall_s : NULL;
}

/* The usual time between commits is no wait. The rest of a stall grows as the latency does, and by no more.
 */
double swings_estimate_stall_s(const Swings *swings, int number, Micros own_worst, Micros worst)
{
    const LagSample *sample = lag_sample_of(swings, number);
    if (sample->commits == 0)
        return 0;
    const double usual_s = sample->time_us / sample->commits / (double)SECOND;
    const double beyond_s = fmax(sample->longest_stall_s - usual_s, 0);
    const double part = fmin(beyond_s * SECOND / (double)MAX(own_worst, 1), 1);
    return micros_to_seconds(
        micros_round(sample->longest_stall_s * SECOND + part * (double)(worst - own_worst)));
}

static void add_consumer(TotalLag *total, const LagSample *sample, const Committer *committer)
{
    LagSample lag = *sample;
    if (committer->paused.time_us > 0) {
        lag = committer->paused;
        mix_in(&lag, sample, committer->skipped - lag.time_us);
    }
    const double mean = lag.powers[0] / lag.time_us;
    const double square = lag.powers[1] / lag.time_us;
    const double mean_peak = sample->peaks / sample->commits;
    total->mean += mean;
    total->variance += square - mean * mean;
    total->third += lag.powers[2] / lag.time_us - 3 * mean * square + 2 * mean * mean * mean;
    total->rise_to_peak = fmax(total->rise_to_peak, mean_peak - mean);
    /* Peaks that are all alike, as under even arrivals, are not passed however long the run. */
    total->ceiling += fmax(2 * sample->highest_peak - mean_peak, lag.highest_peak);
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
            add_consumer(&total, lag_sample_of(swings, committer->sample), committer);
        committer->has_skipped = false;
        committer->skipped = 0;
        committer->paused = (LagSample){0};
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
