#include "study/capacity/evidence.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define LUCKY_PASS 0.25
#define UNLUCKY_FAILURE 0.01

#define NEAR_FULL 0.85

/* A figure that is 0 in some runs comes in rare leaps, which its spread does not foretell. It keeps clear of
 * a target only below this share of it. */
#define CLEAR_OF_LEAPS 0.1

enum { SMALLEST_ROUND = 2, LARGEST_ROUND = 16, RUNS_THAT_STEPS_ARE_FOR = 20, USUAL_CONDITIONS = 5 };

/* The least runs, and the usual and the most seconds of CPU time. */
static const struct {
    int least;
    double usual_s;
    double most_s;
} EFFORT[] = {[RIGOUR_GLANCE] = {2, 0, 0},
              [RIGOUR_CHECK] = {4, 0.15, 0.3},
              [RIGOUR_SEARCH] = {6, 0.3, 2},
              [RIGOUR_FRESH] = {8, 1.5, 4},
              [RIGOUR_SURVEY] = {2, 1, 1}};

Evidence evidence_new(const SizedService *service, const Probe *probe, double load)
{
    const CapacityQuestion *question = &service->question;
    const Rigour rigour = probe->rigour;
    const int runs = question->runs;
    const double steps = STEPS_IN_A_SECOND * fmax((double)runs / RUNS_THAT_STEPS_ARE_FOR, 1);
    Evidence evidence = {.criteria = &probe->criteria,
                         .least = EFFORT[rigour].least,
                         .usual = runs,
                         .most = runs,
                         .steps_allowed = EFFORT[rigour].usual_s * steps,
                         .most_steps = EFFORT[rigour].most_s * steps,
                         .stops_on_failure = rigour != RIGOUR_SURVEY,
                         .is_near_full = load > NEAR_FULL};
    if (rigour <= RIGOUR_CHECK)
        evidence.usual = MIN(evidence.least, runs);
    if (rigour == RIGOUR_GLANCE)
        evidence.most = evidence.usual;
    if (rigour == RIGOUR_SEARCH || rigour == RIGOUR_FRESH)
        evidence.most = MOST_RUNS_FACTOR * runs;
    if (rigour == RIGOUR_FRESH) {
        evidence.usual = evidence.most;
        /* Conditions beyond the usual ones take their part of the same steps. */
        evidence.steps_allowed *=
            (double)USUAL_CONDITIONS /
            (USUAL_CONDITIONS + (question->zones > 0) + (question->outage > 0) + (question->most_busy > 0));
    }
    /* One run of the user's own scenario may stand for a month. */
    if (probe->situation.kind == SITUATION_AS_WRITTEN && service->scenario->duration > HOUR)
        evidence.least = SMALLEST_ROUND;
    return evidence;
}

void evidence_add(Evidence *evidence, const Outcome *outcome, bool passed)
{
    evidence->runs++;
    evidence->misses += !passed;
    evidence->steps += outcome->steps;
    for (int i = 0; i < evidence->criteria->target_count; i++) {
        const double figure = outcome->judged[evidence->criteria->targets[i].metric];
        evidence->sums[i] += figure;
        evidence->squares[i] += figure * figure;
        evidence->worst[i] = fmax(evidence->worst[i], figure);
        evidence->zeros[i] += figure == 0;
    }
}

/* The chance of at most so many misses, for a size that passes in just the promised share of runs. */
static double chance_of_at_most(const Criteria *criteria, int misses, int runs)
{
    double chance = 0;
    for (int count = 0; count <= misses; count++)
        chance += gsl_ran_binomial_pdf((unsigned)count, 1 - criteria->share, (unsigned)runs);
    return chance;
}

static bool are_few_enough(const Criteria *criteria, int misses, int runs)
{
    return misses == 0 || chance_of_at_most(criteria, misses, runs) <= LUCKY_PASS;
}

static bool is_ruled_out(const Evidence *evidence)
{
    return !are_few_enough(evidence->criteria, evidence->misses, evidence->most) ||
           1 - chance_of_at_most(evidence->criteria, evidence->misses - 1, evidence->runs) < UNLUCKY_FAILURE;
}

/* Whether Student's interval for one more run lies within every target, at a fifth of the misses that the
 * share allows. */
static bool keeps_clear(const Evidence *evidence)
{
    const double runs = evidence->runs;
    if (evidence->misses > 0 || runs < 2 || evidence->is_near_full)
        return false;
    const double tail = fmax((1 - evidence->criteria->share) / 5, 0.001);
    const double reach = gsl_cdf_tdist_Qinv(tail, runs - 1) * sqrt(1 + 1 / runs);
    for (int i = 0; i < evidence->criteria->target_count; i++) {
        const Bound *target = &evidence->criteria->targets[i];
        const double mean = evidence->sums[i] / runs;
        const double spread = sqrt(fmax(evidence->squares[i] - runs * mean * mean, 0) / (runs - 1));
        if (evidence->zeros[i] > 0 && evidence->worst[i] > CLEAR_OF_LEAPS * target->greatest)
            return false;
        if (spread > 1e-6 * mean &&
            !(bound_holds(target, mean + reach * spread) && bound_holds(target, mean - reach * spread)))
            return false;
    }
    return true;
}

int evidence_runs_wanted(const Evidence *evidence)
{
    const int runs = evidence->runs;
    if (runs == 0)
        return MIN(SMALLEST_ROUND, evidence->most);
    if (evidence->stops_on_failure && is_ruled_out(evidence))
        return 0;
    const bool is_clear = !evidence->stops_on_failure || keeps_clear(evidence);
    const double steps_left = (is_clear ? evidence->steps_allowed : evidence->most_steps) - evidence->steps;
    const double affordable = fmax(steps_left * runs / fmax(evidence->steps, 1), evidence->least - runs);
    const int wanted = (int)fmin(CLAMP(runs, SMALLEST_ROUND, LARGEST_ROUND),
                                 SMALLEST_ROUND * round(fmax(affordable, 0) / SMALLEST_ROUND));
    return MAX(MIN(wanted, (is_clear ? evidence->usual : evidence->most) - runs), 0);
}

bool evidence_passes(const Evidence *evidence)
{
    return evidence->runs > 0 && are_few_enough(evidence->criteria, evidence->misses, evidence->runs);
}
