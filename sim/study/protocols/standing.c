#include "study/protocols/standing.h"

#include <gsl/gsl_cdf.h>

#define ONE_TAIL_OF_CHANCE 0.025
#define CLEAR_GAIN_IN_IDLE_TIME 0.95
#define CLEAR_GAIN_IN_DUPLICATES 0.8

static double mean(const ComparedCase *one, Metric metric)
{
    return one->summary.metrics[metric].mean;
}

static bool idles_clearly_less(const Comparison *comparison, const ComparedCase *one,
                               const ComparedCase *other)
{
    const Metric idle = METRIC_UNOWNED_PARTITION_S;
    return comparison_difference(comparison, one, other, idle).high < 0 &&
           mean(one, idle) < CLEAR_GAIN_IN_IDLE_TIME * mean(other, idle);
}

static bool repeats_clearly_fewer(const Comparison *comparison, const ComparedCase *one,
                                  const ComparedCase *other)
{
    return comparison_difference(comparison, one, other, METRIC_DUPLICATES).high < 0 &&
           mean(one, METRIC_DUPLICATES) < CLEAR_GAIN_IN_DUPLICATES * mean(other, METRIC_DUPLICATES);
}

/* Duplicates come in bursts, so that their interval is wide. Some against none at all needs no interval. */
static bool repeats_more(const Comparison *comparison, const ComparedCase *one, const ComparedCase *other)
{
    return repeats_clearly_fewer(comparison, other, one) ||
           (mean(other, METRIC_DUPLICATES) == 0 && mean(one, METRIC_DUPLICATES) >= 1);
}

static bool is_better(const Comparison *comparison, const ComparedCase *one, const ComparedCase *other)
{
    if (idles_clearly_less(comparison, one, other))
        return !repeats_more(comparison, one, other);
    return repeats_clearly_fewer(comparison, one, other) &&
           CLEAR_GAIN_IN_IDLE_TIME * mean(one, METRIC_UNOWNED_PARTITION_S) <=
               mean(other, METRIC_UNOWNED_PARTITION_S);
}

/* No gain makes up for a grave verdict that the present settings do not get. */
bool protocols_is_acceptable(const Comparison *comparison, const ComparedCase *one)
{
    const VerdictCode gravest = summary_gravest(&one->summary);
    return one->summary.passes && (!verdict_is_grave(gravest) ||
                                   gravest >= summary_gravest(&comparison->cases[OPTION_PRESENT].summary));
}

/* This is Fisher's exact test. */
static bool passes_clearly_more_often(const Summary *one, const Summary *other)
{
    return gsl_cdf_hypergeometric_P((unsigned)other->passed, (unsigned)other->runs, (unsigned)one->runs,
                                    (unsigned)(one->passed + other->passed)) <= ONE_TAIL_OF_CHANCE;
}

/* Whether `other` misses targets, and the two differ beyond chance in the figure of each. */
static bool clearly_mends_misses(const Comparison *comparison, const ComparedCase *one,
                                 const ComparedCase *other)
{
    bool has_misses = false;
    for (int i = 0; i < comparison->criteria.target_count; i++) {
        if (other->summary.missed[i] == 0)
            continue;
        const Bound *target = &comparison->criteria.targets[i];
        const Estimate change = comparison_difference(comparison, one, other, target->metric);
        const Estimate *before = &other->summary.metrics[target->metric];
        if (!(before->least < target->least ? change.low > 0 : change.high < 0))
            return false;
        has_misses = true;
    }
    return has_misses;
}

static bool clearly_mends(const Comparison *comparison, const ComparedCase *one, const ComparedCase *present)
{
    return !present->summary.passes && (passes_clearly_more_often(&one->summary, &present->summary) ||
                                        clearly_mends_misses(comparison, one, present));
}

static OptionStanding standing_against_present(const Comparison *comparison, const ComparedCase *one)
{
    const ComparedCase *present = &comparison->cases[OPTION_PRESENT];
    if (one == present || comparison->runs < 2 || !protocols_is_acceptable(comparison, one))
        return STANDING_NONE;
    if (clearly_mends(comparison, one, present) || is_better(comparison, one, present))
        return STANDING_WINS;
    return idles_clearly_less(comparison, one, present) ? STANDING_TRADE_OFF : STANDING_NONE;
}

OptionStanding protocols_standing(const Comparison *comparison, int option)
{
    const ComparedCase *one = &comparison->cases[option];
    const OptionStanding standing = standing_against_present(comparison, one);
    for (const ComparedCase *rival = comparison->cases; rival < comparison->cases + comparison->case_count;
         rival++) {
        const OptionStanding of_rival = standing_against_present(comparison, rival);
        if ((of_rival == STANDING_WINS || of_rival == standing) && is_better(comparison, rival, one))
            return STANDING_NONE;
    }
    return standing;
}
