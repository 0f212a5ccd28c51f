#include "study/tune/goal.h"

#include "scenario/in_force.h"

/* One more change must take the first share off what is left, and another value of a changed setting the
 * second. Either must take the third off what there was at first. */
#define WORTHWHILE_SHARE 0.02
#define WORTHWHILE_SHARE_OF_VALUE 0.005
#define WORTHWHILE_SHARE_OF_PRESENT 0.001

/* A run that has no figure, as when nothing is processed, is worse than any that has one. */
#define COST_OF_NO_FIGURE 1e12

TuneGoal goal_new(const Criteria *criteria, const Scenario *scenario)
{
    g_assert(scenario->deadline > 0 || criteria->target_count > 0);
    TuneGoal goal = {.criteria = criteria, .metric = METRIC_LATE, .least_gain = 1};
    if (scenario->deadline == 0) {
        goal.metric = criteria->targets[0].metric;
        goal.is_maximised = isinf(criteria->targets[0].greatest);
        goal.least_gain = 0;
    }
    /* Such commits lose a record whenever a crash happens to hit one, whatever the other settings are. */
    for (int i = 0; i < scenario->entry_count; i++)
        goal.tolerated |= (uint32_t)spec_commits_early(scenario->entries[i].spec) << VERDICT_LOST;
    return goal;
}

static double cost_of_run(const TuneGoal *goal, const TuneCandidate *candidate, int run)
{
    const double value = candidate_outcome(candidate, run)->judged[goal->metric];
    return isnan(value) ? COST_OF_NO_FIGURE : goal->is_maximised ? -value : value;
}

void goal_set_against(TuneGoal *goal, const TuneCandidate *present)
{
    const int runs = candidate_runs(present);
    for (int run = 0; run < runs; run++)
        goal->tolerated |= candidate_outcome(present, run)->all_verdicts;
    const double cost = runs > 0 ? fabs(goal_mean_cost(goal, present, runs)) : 0;
    if (cost * runs < COST_OF_NO_FIGURE)
        goal->least_gain = fmax(goal->least_gain, WORTHWHILE_SHARE_OF_PRESENT * cost);
}

uint32_t lasting_verdicts(void)
{
    return 1U << VERDICT_DOUBLE_OWNERSHIP | 1U << VERDICT_LOST | 1U << VERDICT_BLOCKED |
           1U << VERDICT_LIVELOCK | 1U << VERDICT_FATAL_ERROR | 1U << VERDICT_SHUT_OUT | 1U << VERDICT_STUCK |
           1U << VERDICT_SKIPPED;
}

VerdictCode goal_new_harm(const TuneGoal *goal, const TuneCandidate *candidate)
{
    uint32_t all = 0;
    for (int run = 0; run < candidate_runs(candidate); run++)
        all |= candidate_outcome(candidate, run)->all_verdicts;
    all &= lasting_verdicts() & ~goal->tolerated;
    return all != 0 ? (VerdictCode)g_bit_nth_lsf(all, -1) : VERDICT_COUNT;
}

double goal_mean_cost(const TuneGoal *goal, const TuneCandidate *candidate, int runs)
{
    g_assert(runs > 0 && runs <= candidate_runs(candidate));
    double sum = 0;
    for (int run = 0; run < runs; run++)
        sum += cost_of_run(goal, candidate, run);
    return sum / runs;
}

static double misses_of_run(const TuneGoal *goal, const TuneCandidate *candidate, int run)
{
    const Outcome *outcome = candidate_outcome(candidate, run);
    int misses =
        (outcome->status != STATUS_OK) + (outcome->has_unfinished_deploy && !goal->allows_unfinished_deploys);
    for (int i = 0; i < goal->criteria->target_count; i++) {
        const Bound *target = &goal->criteria->targets[i];
        const bool is_cost = target->metric == goal->metric ||
                             (goal->metric == METRIC_LATE && metric_needs_deadline(target->metric));
        misses += !is_cost && !bound_holds(target, outcome->judged[target->metric]);
    }
    return misses;
}

int goal_misses(const TuneGoal *goal, const TuneCandidate *candidate, int runs)
{
    double misses = 0;
    for (int run = 0; run < runs; run++)
        misses += misses_of_run(goal, candidate, run);
    return (int)misses;
}

Estimate goal_gain(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other)
{
    g_autoptr(Sample) gains = sample_new();
    for (int run = 0; run < MIN(candidate_runs(one), candidate_runs(other)); run++) {
        const double fall = candidate_outcome(other, run)->judged[goal->metric] -
                            candidate_outcome(one, run)->judged[goal->metric];
        sample_add(gains, goal->is_maximised && fall != 0 ? -fall : fall);
    }
    return sample_take(gains);
}

typedef double (*RunFigure)(const TuneGoal *goal, const TuneCandidate *candidate, int run);

typedef struct MeanAndSpread {
    double mean;
    double deviation; /* 0 for a single run */
} MeanAndSpread;

/* Of `other`'s figure less `one`'s, run by run. `one` may be NULL. */
static MeanAndSpread fall_of(RunFigure figure, const TuneGoal *goal, const TuneCandidate *one,
                             const TuneCandidate *other, int runs)
{
    double mean = 0;
    double squares = 0;
    for (int run = 0; run < runs; run++) {
        const double fall = figure(goal, other, run) - (one != NULL ? figure(goal, one, run) : 0);
        const double step = fall - mean;
        mean += step / (run + 1);
        squares += step * (fall - mean);
    }
    return (MeanAndSpread){mean, runs > 1 ? sqrt(squares / (runs - 1)) : 0};
}

static double worthwhile_gain(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *over,
                              int runs)
{
    const double share = one->edits->len == over->edits->len ? WORTHWHILE_SHARE_OF_VALUE : WORTHWHILE_SHARE;
    return fmax(goal->least_gain, share * fabs(goal_mean_cost(goal, over, runs)));
}

/* Whether it has the runs, does no new harm, and misses no more than the share that must pass allows. */
static bool is_sound(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs)
{
    const int64_t allowed = runs - criteria_passes_needed(goal->criteria, runs);
    return candidate_runs(one) >= runs && candidate_runs(other) >= runs &&
           goal_new_harm(goal, one) == VERDICT_COUNT &&
           goal_misses(goal, one, runs) <= goal_misses(goal, other, runs) + allowed;
}

bool goal_beats(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs,
                double errors)
{
    if (!is_sound(goal, one, other, runs))
        return false;
    const MeanAndSpread misses = fall_of(misses_of_run, goal, one, other, runs);
    const MeanAndSpread cost = fall_of(cost_of_run, goal, one, other, runs);
    /* One miss fewer in a few runs is just one standard error, and may well be chance. */
    return misses.mean > fmax(errors, 1.5) * misses.deviation / sqrt(runs) ||
           cost.mean > fmax(worthwhile_gain(goal, one, other, runs), errors * cost.deviation / sqrt(runs));
}

static int64_t runs_passed(const TuneGoal *goal, const TuneCandidate *candidate, int runs)
{
    return candidate_summary(candidate, goal->criteria, runs).passed;
}

/* A small loss still counts if it makes the difference between meeting the targets and missing them. */
bool goal_matches(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs,
                  double errors)
{
    const int64_t needed = criteria_passes_needed(goal->criteria, runs);
    return is_sound(goal, one, other, runs) && !goal_beats(goal, other, one, runs, errors) &&
           (runs_passed(goal, one, runs) >= needed || runs_passed(goal, other, runs) < needed);
}

bool goal_tells_apart(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other)
{
    const int runs = MIN(candidate_runs(one), candidate_runs(other));
    if (runs == 0)
        return false;
    const MeanAndSpread cost = fall_of(cost_of_run, goal, one, other, runs);
    const double deviation =
        runs > 2 ? cost.deviation : fall_of(cost_of_run, goal, NULL, other, candidate_runs(other)).deviation;
    return goal_new_harm(goal, one) != VERDICT_COUNT ||
           2 * abs(goal_misses(goal, one, runs) - goal_misses(goal, other, runs)) > runs ||
           fabs(cost.mean) > fmax(worthwhile_gain(goal, one, other, runs), 2 * deviation / sqrt(runs));
}

/* The runs still to come may move the mean by about the rival's own spread from seed to seed. */
static bool has_lost_race(const void *context, const TuneCandidate *candidate)
{
    const GoalRace *race = context;
    const TuneGoal *goal = race->goal;
    const int runs = MIN(candidate_runs(candidate), race->runs);
    const int misses = goal_misses(goal, candidate, runs);
    const int64_t allowed = race->runs - criteria_passes_needed(goal->criteria, race->runs);
    if (goal_new_harm(goal, candidate) != VERDICT_COUNT ||
        misses > goal_misses(goal, race->rival, race->runs) + allowed)
        return true;
    if (misses < goal_misses(goal, race->rival, runs))
        return false;
    const MeanAndSpread gain = fall_of(cost_of_run, goal, candidate, race->rival, runs);
    const double worthwhile = worthwhile_gain(goal, candidate, race->rival, race->runs);
    const double spread = fall_of(cost_of_run, goal, NULL, race->rival, race->runs).deviation;
    if (race->needs_only_tie)
        return gain.mean + 2 * spread / sqrt(runs) < -worthwhile;
    const bool is_tie = gain.mean == 0 && gain.deviation == 0;
    return (is_tie && runs >= race->runs_of_sure_tie) ||
           gain.mean + spread * sqrt(1.0 / runs - 1.0 / race->runs) <= worthwhile;
}

DropRule goal_drop_rule(const GoalRace *race)
{
    g_assert(candidate_runs(race->rival) >= race->runs);
    return (DropRule){has_lost_race, race};
}
