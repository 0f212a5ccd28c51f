#include "run/leeway.h"

#include "model/app/loop.h"

/* The factors by which a figure may be off, either way. The second is for an extreme that is estimated from a
 * sample, and is wider than its tolerance over seeds because it must hold for a single run. */
#define USUAL_FACTOR 1.11
#define ESTIMATE_FACTOR 1.5
#define BUSY_FACTOR 1.03
#define DRAIN_FACTOR 2.5

/* The factor for a percentile rises to this between these two loads. */
#define QUEUEING_FACTOR 1.3
#define EASY_LOAD 0.5
#define HEAVY_LOAD 0.85

enum {
    WAITS_TO_DRAIN = 20,        /* a queue that keeps up works off a wait within so many times its length */
    RECORDS_PER_OVERTAKE = 300, /* a sample may hold no record out of order if they are rarer than this */
};

static Leeway within(double factor, double figure)
{
    return (Leeway){figure / factor, figure * factor};
}

Leeway leeway_at_most(Metric metric, double figure)
{
    switch (metric) {
    case METRIC_LATENCY_MAX_S:
    case METRIC_LAG_MAX:
    case METRIC_OUT_OF_ORDER:
        return within(ESTIMATE_FACTOR, figure);
    case METRIC_LATENCY_P50_S:
    case METRIC_LATENCY_P99_S:
    case METRIC_DUPLICATES:
    case METRIC_UNOWNED_PARTITION_S:
    case METRIC_COMMIT_STALL_MAX_S:
    case METRIC_LATE:
    case METRIC_LATE_SHARE:
    case METRIC_LATE_SHARE_MAX:
        return within(USUAL_FACTOR, figure);
    case METRIC_BUSY_MAX:
        return (Leeway){figure / BUSY_FACTOR, fmin(figure * BUSY_FACTOR, 1)};
    default:
        return (Leeway){figure, figure};
    }
}

/* For a figure that is the greater of what was played and of an estimate for what was not. */
static Leeway with_estimate(Leeway played, double figure, double estimate)
{
    const Leeway estimated = within(ESTIMATE_FACTOR, estimate);
    return (Leeway){figure <= estimate ? estimated.least : played.least,
                    fmax(played.greatest, estimated.greatest)};
}

static bool works_side_by_side(const ConsumerSpec *spec)
{
    return spec->loop->shape(spec).threads > 1;
}

static bool records_may_overtake(const Scenario *scenario)
{
    for (int i = 0; i < scenario->entry_count; i++)
        if (works_side_by_side(scenario->entries[i].spec))
            return true;
    for (int i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].has_own_spec && works_side_by_side(scenario->events[i].spec))
            return true;
    return false;
}

static bool has_work_that_varies(const Scenario *scenario)
{
    for (int i = 0; i < scenario->entry_count; i++) {
        const ConsumerSpec *spec = scenario->entries[i].spec;
        if (spec->work.ordinary.variance_us2 > 0 || spec->work_by_topic != NULL)
            return true;
    }
    return false;
}

/* Where uneven work queues up, a sample holds few of the long queues that make a percentile. */
static Leeway of_percentile(const Scenario *scenario, const RunResult *result, double figure)
{
    const double strain = (result->metrics[METRIC_BUSY_MAX] - EASY_LOAD) / (HEAVY_LOAD - EASY_LOAD);
    const double skipped =
        (double)result->accounts.skipped_records / fmax(result->metrics[METRIC_PROCESSED], 1);
    const double part = strain > 0 && has_work_that_varies(scenario) ? fmin(strain, 1) * fmin(skipped, 1) : 0;
    return within(USUAL_FACTOR + part * (QUEUEING_FACTOR - USUAL_FACTOR), figure);
}

static Leeway of_drain(const RunResult *result, double figure, double longest_unplayed_s)
{
    const double estimate = micros_to_seconds(result->accounts.unplayed_drain);
    return (Leeway){figure <= estimate ? figure / DRAIN_FACTOR : figure,
                    fmax(figure + WAITS_TO_DRAIN * longest_unplayed_s, estimate * DRAIN_FACTOR)};
}

Leeway leeway_in_run(const Scenario *scenario, const RunResult *result, Metric metric, double figure)
{
    const Leeway none = {figure, figure};
    const Leeway usual = leeway_at_most(metric, figure);
    const double unplayed_s = micros_to_seconds(result->accounts.unplayed_latency);
    const double longest_unplayed_s = within(ESTIMATE_FACTOR, unplayed_s).greatest;
    /* Polls that are summed in a backlog commit late and draw other work, whether or not any are skipped. */
    const bool counts_sums =
        metric == METRIC_LAG_MAX || metric == METRIC_COMMIT_STALL_MAX_S || metric_needs_deadline(metric);
    if (isnan(figure) || (result->accounts.skipped_records == 0 && !counts_sums))
        return none;
    const LateRange late = result->budget.late_range;
    switch (metric) {
    case METRIC_LATE:
        return (Leeway){late.least, late.greatest};
    case METRIC_LATE_SHARE:
        return (Leeway){late.least / result->metrics[METRIC_PRODUCED],
                        late.greatest / result->metrics[METRIC_PRODUCED]};
    case METRIC_LATE_SHARE_MAX:
        return (Leeway){result->budget.worst_share_range.least, result->budget.worst_share_range.greatest};
    case METRIC_LATENCY_P50_S:
    case METRIC_LATENCY_P99_S:
        return figure > longest_unplayed_s ? none : of_percentile(scenario, result, figure);
    case METRIC_LATENCY_MAX_S:
        return with_estimate(none, figure, unplayed_s);
    case METRIC_LAG_MAX:
        return with_estimate(within(USUAL_FACTOR, figure), figure, (double)result->accounts.unplayed_lag);
    case METRIC_COMMIT_STALL_MAX_S:
        return (Leeway){fmin(usual.least, figure - unplayed_s / 2),
                        fmax(usual.greatest, figure + longest_unplayed_s)};
    case METRIC_DRAIN_S:
        /* Only a wait of more than a second counts as being behind. */
        return longest_unplayed_s > 1 ? of_drain(result, figure, longest_unplayed_s) : none;
    case METRIC_OUT_OF_ORDER:
        return records_may_overtake(scenario)
                   ? (Leeway){usual.least, usual.greatest + (double)result->accounts.skipped_records /
                                                                RECORDS_PER_OVERTAKE}
                   : none;
    default:
        return usual;
    }
}
