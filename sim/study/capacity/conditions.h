/* The conditions that a size must meet, and the situations that each comes down to. */
#pragma once

#include "study/capacity/probe.h"

typedef enum Condition {
    CONDITION_STEADY,
    CONDITION_ONE_DOWN,
    CONDITION_DEPLOY,
    CONDITION_CRASH,
    CONDITION_ZONE_DOWN,
    CONDITION_DRAIN,
    CONDITION_BUSY,
    CONDITION_SCENARIO,
    CONDITION_COUNT,
} Condition;

/* A bit for each Condition. */
typedef unsigned ConditionSet;

static inline ConditionSet only(Condition condition)
{
    return 1U << condition;
}

static inline bool is_among(Condition condition, ConditionSet set)
{
    return (set & only(condition)) != 0;
}

/* A size, and a traffic in percent of the scenario's. */
typedef struct Sizing {
    int pods;
    int traffic;
} Sizing;

/* The key in JSON, such as "one_down". */
const char *condition_name(Condition condition);

ConditionSet conditions_asked(const CapacityQuestion *question);

/* The size beyond which more pods cannot help with any of these. */
int conditions_most_useful(const SizedService *service, ConditionSet set);

/* The share of its time that a consumer can spend at most on the traffic, and still meet the condition. */
double condition_most_load(const CapacityQuestion *question, Condition condition);

/* The busiest consumer's load under the hardest of these conditions, as a share of that most. Above 1 the
 * size must fail. The scenario as written does not count, since its peak may be brief. */
double conditions_strain(Prober *prober, ConditionSet set, Sizing sizing);

/* Plays the condition for each entry that can lose the pod, and returns the first probe that fails, or else
 * the one with the fewest runs. */
const Probe *condition_play(Prober *prober, Condition condition, Sizing sizing, Rigour rigour);

/* Returns a probe that has shown the condition to fail there, or NULL. A glance shows nothing. */
const Probe *condition_failure(const Prober *prober, Condition condition, Sizing sizing);

/* Plays no more than it takes to tell. */
bool conditions_hold(Prober *prober, ConditionSet set, Sizing sizing, Rigour rigour);

/* The conditions, with those first that most often ask for the most. The scenario, which costs most, is last.
 */
extern const Condition HARDEST_FIRST[CONDITION_COUNT];
