#include "study/capacity/evidence.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define LUCKY_PASS 0.25
#define UNLUCKY_FAILURE 0.01

enum { SMALLEST_ROUND = 2, LARGEST_ROUND = 16, STEPS_FACTOR_IF_CLOSE = 3, RUNS_THAT_STEPS_ARE_FOR = 20 };

Evidence evidence_new(const SizedService *service, const Probe *probe)
{
    const int runs = service->question.runs;
    const int most = MOST_RUNS_FACTOR * runs;
    static const struct {
        int least;
        double seconds;
    } EFFORT[] = {[RIGOUR_GLANCE] = {2, 0},
                  [RIGOUR_CHECK] = {4, 0.15},
                  [RIGOUR_SEARCH] = {4, 0.35},
                  [RIGOUR_FRESH] = {8, 1.5},
                  [RIGOUR_SURVEY] = {2, 1}};
    const Rigour rigour = probe->rigour;
    Evidence evidence = {.criteria = &probe->criteria,
                         .least = EFFORT[rigour].least,
                         .usual = rigour == RIGOUR_FRESH    ? most
                                  : rigour >= RIGOUR_SEARCH ? runs
                                                            : MIN(EFFORT[rigour].least, runs),
                         .steps_allowed = EFFORT[rigour].seconds * STEPS_IN_A_SECOND *
                                          fmax((double)runs / RUNS_THAT_STEPS_ARE_FOR, 1),
                         .stops_on_failure = rigour != RIGOUR_SURVEY};
    evidence.most = rigour == RIGOUR_SEARCH ? most : rigour == RIGOUR_CHECK ? runs : evidence.usual;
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
    if (evidence->misses > 0 || runs < 2)
        return false;
    const double tail = fmax((1 - evidence->criteria->share) / 5, 0.001);
    const double reach = gsl_cdf_tdist_Qinv(tail, runs - 1) * sqrt(1 + 1 / runs);
    for (int i = 0; i < evidence->criteria->target_count; i++) {
        const Bound *target = &evidence->criteria->targets[i];
        const double mean = evidence->sums[i] / runs;
        const double spread = sqrt(fmax(evidence->squares[i] - runs * mean * mean, 0) / (runs - 1));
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
    const double steps_left =
        evidence->steps_allowed * (is_clear ? 1 : STEPS_FACTOR_IF_CLOSE) - evidence->steps;
    const double affordable = fmax(steps_left * runs / fmax(evidence->steps, 1), evidence->least - runs);
    const int wanted = (int)fmin(CLAMP(runs, SMALLEST_ROUND, LARGEST_ROUND),
                                 SMALLEST_ROUND * round(fmax(affordable, 0) / SMALLEST_ROUND));
    return MAX(MIN(wanted, (is_clear ? evidence->usual : evidence->most) - runs), 0);
}

bool evidence_passes(const Evidence *evidence)
{
    return evidence->runs > 0 && are_few_enough(evidence->criteria, evidence->misses, evidence->runs);
}
