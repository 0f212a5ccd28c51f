#include "study/tally.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rstat.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

struct Sample {
    gsl_rstat_workspace *running;
    GArray *first_values;
};

Sample *sample_new(void)
{
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){gsl_rstat_alloc(), g_array_new(FALSE, FALSE, sizeof(double))};
    return sample;
}

void sample_free(Sample *sample)
{
    gsl_rstat_free(sample->running);
    g_array_unref(sample->first_values);
    g_free(sample);
}

void sample_add(Sample *sample, double value)
{
    if (!isfinite(value))
        return;
    gsl_rstat_add(value, sample->running);
    if (sample->first_values->len < PERCENTILE_RUNS)
        g_array_append_val(sample->first_values, value);
}

static double half_interval(gsl_rstat_workspace *running)
{
    const size_t count = gsl_rstat_n(running);
    if (count < 2)
        return (double)NAN;
    const double error = gsl_rstat_sd_mean(running);
    return error > 0 ? gsl_cdf_tdist_Pinv(0.975, (double)(count - 1)) * error : 0;
}

Estimate sample_take(Sample *sample)
{
    const double none = (double)NAN;
    const size_t kept = sample->first_values->len;
    if (kept == 0)
        return (Estimate){0, none, none, none, none, none, none, none, none};
    double *values = &g_array_index(sample->first_values, double, 0);
    gsl_sort(values, 1, kept);
    const double mean = gsl_rstat_mean(sample->running);
    const double half = half_interval(sample->running);
    const Estimate estimate = {.count = (int64_t)gsl_rstat_n(sample->running),
                               .mean = mean,
                               .low = mean - half,
                               .high = mean + half,
                               .least = gsl_rstat_min(sample->running),
                               .p5 = gsl_stats_quantile_from_sorted_data(values, 1, kept, 0.05),
                               .p50 = gsl_stats_quantile_from_sorted_data(values, 1, kept, 0.5),
                               .p95 = gsl_stats_quantile_from_sorted_data(values, 1, kept, 0.95),
                               .greatest = gsl_rstat_max(sample->running)};
    gsl_rstat_reset(sample->running);
    g_array_set_size(sample->first_values, 0);
    return estimate;
}

Tally *tally_new(const Criteria *criteria)
{
    Tally *tally = g_new0(Tally, 1);
    tally->criteria = criteria;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        tally->samples[metric] = sample_new();
    return tally;
}

void tally_free(Tally *tally)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        sample_free(tally->samples[metric]);
    g_free(tally);
}

void tally_add(Tally *tally, const Outcome *outcome)
{
    g_assert(outcome->status < STATUS_COUNT);
    Summary *summary = &tally->summary;
    bool passed = outcome->status == STATUS_OK;
    /* The others may keep up without the process, but only a target of the user's makes that acceptable. */
    bool is_fatal = outcome->metrics[METRIC_FATAL_ERRORS] > 0;
    for (int i = 0; i < tally->criteria->target_count && outcome->status != STATUS_REFUSED; i++) {
        const Bound *target = &tally->criteria->targets[i];
        const bool holds = bound_holds(target, outcome->judged[target->metric]);
        summary->missed[i] += !holds;
        passed &= holds;
        is_fatal &= target->metric != METRIC_FATAL_ERRORS;
    }
    summary->runs++;
    summary->passed += passed && !is_fatal;
    summary->with_fatal_error += is_fatal;
    summary->by_status[outcome->status]++;
    if (outcome->verdict < VERDICT_COUNT) {
        summary->by_verdict[outcome->verdict]++;
        outcome_counts_add(&summary->outcomes, outcome->verdict, outcome->metrics);
    }
    summary->fullest_batch =
        summary->runs == 1 ? outcome->fullest_batch : fmax(summary->fullest_batch, outcome->fullest_batch);
    summary->with_rebalance += outcome->metrics[METRIC_REBALANCES] > 0;
    summary->with_expulsion +=
        outcome->metrics[METRIC_SESSION_EXPIRIES] + outcome->metrics[METRIC_POLL_TIMEOUTS] > 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        sample_add(tally->samples[metric], outcome->metrics[metric]);
}

Summary tally_take(Tally *tally)
{
    Summary summary = tally->summary;
    summary.passes = summary.passed >= criteria_passes_needed(tally->criteria, summary.runs);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        summary.metrics[metric] = sample_take(tally->samples[metric]);
        if (summary.metrics[metric].low < 0)
            summary.metrics[metric].low = 0; /* no metric is negative */
        if (metric_is_share(metric) && summary.metrics[metric].high > 1)
            summary.metrics[metric].high = 1;
    }
    tally->summary = (Summary){0};
    return summary;
}

const char *summary_verdict(const Summary *summary)
{
    return summary_is_refused(summary) ? "refused" : summary->passes ? "passes" : "fails";
}

VerdictCode summary_gravest(const Summary *summary)
{
    VerdictCode code = 0;
    while (code < VERDICT_COUNT && summary->by_verdict[code] == 0)
        code++;
    return code;
}

int64_t criteria_passes_needed(const Criteria *criteria, int64_t runs)
{
    return MAX((int64_t)ceil(criteria->share * (double)runs - 1e-9), 1);
}

/* The chance of so many successes or more, where each run succeeds with the chance `share`. */
static double chance_of_at_least(int64_t successes, int64_t runs, double share)
{
    double chance = 0;
    for (int64_t count = successes; count <= runs; count++)
        chance += gsl_ran_binomial_pdf((unsigned)count, share, (unsigned)runs);
    return chance;
}

/* This bisects, because GSL's inverse of the beta distribution fails to converge for some counts. */
double share_at_least(int64_t successes, int64_t runs)
{
    g_assert(runs > 0 && successes >= 0 && successes <= runs);
    double low = 0;
    double high = (double)successes / (double)runs;
    while (high - low > 1e-9) {
        const double middle = (low + high) / 2;
        *(chance_of_at_least(successes, runs, middle) < 0.025 ? &low : &high) = middle;
    }
    return low;
}
