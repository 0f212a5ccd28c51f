#include "study/tune/long_window.h"

#include "scenario/override/derive.h"
#include "study/drills/sizes.h"
#include "study/tune/scenes.h"

enum { MOST_QUIET_RUNS = 4 };

static double measured_rate(const Scenario *scenario)
{
    double records = 0;
    for (int i = 0; i < scenario->topic_count; i++)
        records += traffic_mass(&scenario->topics[i].traffic, scenario->duration) -
                   traffic_mass(&scenario->topics[i].traffic, scenario->warmup);
    return records / micros_to_seconds(scenario->duration - scenario->warmup);
}

/* How many times the run's records a window has. The drills may be played at the peak of a curve. */
static double runs_in_window(const Scenario *written, const Scenario *played)
{
    const double rate = measured_rate(played);
    const double fullness = rate > 0 ? fmin(measured_rate(written) / rate, 1) : 1;
    return fullness * (double)played->budget_window / (double)(played->duration - played->warmup);
}

/* The share of records that are late while nothing happens, once the group has settled. */
static bool measure_usual_share(const CandidatePool *pool, const TuneCandidate *candidate, int runs,
                                double *share, GError **error)
{
    const Scenario *played = candidate->variant->scenario;
    Document *scene = document_copy(candidate->variant->document);
    derive_remove_faults(scene, DISTURBANCE_EVENTS | DISTURBANCE_DEPLOYS);
    const Micros settled = drill_last_start(played) + MINUTE +
                           MIN(scenario_longest_hold(played), played->duration / HOLDS_IN_A_RUN);
    derive_set(scene, in_scenario(), "warmup", value_of_duration(MAX(played->warmup, settled)));
    Runner silent = pool->runner;
    silent.slos = NULL;
    silent.warnings = NULL;
    g_autoptr(CandidatePool) quiet = pool_new(scene, false, pool->first_seed, &silent);
    g_autoptr(Overrides) none = overrides_new();
    TuneCandidate *at_rest = pool_candidate(quiet, none);
    if (!pool_play_one(quiet, at_rest, MIN(runs, MOST_QUIET_RUNS), error))
        return false;
    const Criteria any = {.share = 1};
    *share = candidate_summary(at_rest, &any, candidate_runs(at_rest)).metrics[METRIC_LATE_SHARE].mean;
    return true;
}

static bool is_for_each_window(const Bound *target)
{
    return target->metric == METRIC_LATE_SHARE_MAX && isinf(target->least);
}

bool run_terms_widen(RunTerms *terms, const Scenario *written, const CandidatePool *pool,
                     const TuneCandidate *candidate, int runs, GError **error)
{
    Criteria *criteria = &terms->criteria;
    const double records = runs > 0 ? runs_in_window(written, candidate->variant->scenario) : 0;
    double usual = (double)NAN;
    if (records > 1 && !measure_usual_share(pool, candidate, runs, &usual, error))
        return false;
    if (isnan(usual))
        return true;
    const double late = candidate_summary(candidate, criteria, runs).metrics[METRIC_LATE_SHARE_MAX].mean;
    const double elsewhere = usual * (records - 1);
    terms->budget_spent = (double)NAN;
    for (Bound *target = criteria->targets; target < criteria->targets + criteria->target_count; target++) {
        if (!is_for_each_window(target))
            continue;
        const double budget = target->greatest * records;
        terms->is_widened = true;
        if (budget > 0)
            terms->budget_spent = fmax(terms->budget_spent, (late + elsewhere) / budget);
        target->greatest = budget - elsewhere;
    }
    return true;
}
