/* What makes one candidate better than another. In order of weight:
 * - It does no lasting harm of a kind that the present settings avoid.
 * - It has fewer misses: runs that do not keep up, leave a deploy unfinished, or miss a target on another
 * metric.
 * - It has a lower cost, which is the late records or else the first target's metric.
 * All comparisons are paired, over the first runs that both candidates have. */
#pragma once

#include "study/tune/candidates.h"

typedef struct TuneGoal {
    const Criteria *criteria;
    Metric metric;
    bool is_maximised;
    bool allows_unfinished_deploys;
    uint32_t tolerated; /* a bit for each verdict that the present settings get too */
    double least_gain;  /* a smaller one is never worth a change */
} TuneGoal;

/* There must be a deadline or a target. */
TuneGoal goal_new(const Criteria *criteria, const Scenario *scenario);

/* Takes note of the runs of the settings that are there already. */
void goal_set_against(TuneGoal *goal, const TuneCandidate *present);

/* The verdicts of harm that time does not mend, as bits. */
uint32_t lasting_verdicts(void);

/* The gravest of those that any of its runs has and the goal does not tolerate, or VERDICT_COUNT. */
VerdictCode goal_new_harm(const TuneGoal *goal, const TuneCandidate *candidate);

double goal_mean_cost(const TuneGoal *goal, const TuneCandidate *candidate, int runs);
int goal_misses(const TuneGoal *goal, const TuneCandidate *candidate, int runs);

/* By how much `one` is better than `other`, with its 95% interval. */
Estimate goal_gain(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other);

/* Whether `one` is better than `other` over that many runs, by an amount that is worth a change and is more
 * than `errors` standard errors. It is not if it lacks the runs. */
bool goal_beats(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs,
                double errors);

/* Whether `one` has the runs, and is not worse than `other` in that sense. */
bool goal_matches(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs,
                  double errors);

/* Whether the runs that `one` has show any difference from `other` that is beyond chance and worth a change.
 */
bool goal_tells_apart(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other);

/* A race of candidates against a rival, which has all of the runs. */
typedef struct GoalRace {
    const TuneGoal *goal;
    const TuneCandidate *rival;
    int runs;
    bool needs_only_tie;
    int runs_of_sure_tie; /* after so many runs that equal the rival's, the rest are taken to as well */
} GoalRace;

/* The rule that drops a candidate once it can hardly win the race. It borrows `race`. */
DropRule goal_drop_rule(const GoalRace *race);
