/* The values of one key that meet the targets. Nothing is assumed of how passing depends on the value: a
 * short range of whole numbers is tried in full, and any other on a grid that is refined at every edge. */
#pragma once

#include "study/plan/present.h"
#include "study/trial.h"

enum { LIMIT_PLAN_VALUES = 2000, LIMIT_PLAN_RUNS = 10000 };

/* Neighbouring trials that all pass, by their places. */
typedef struct TrialSpan {
    guint first;
    guint last;
} TrialSpan;

typedef enum AdviceKind {
    ADVICE_NONE,        /* no value of the range passes */
    ADVICE_UNCONFIRMED, /* fresh seeds refuted those that did */
    ADVICE_ANY,         /* all pass, and the scenario has no one value to keep */
    ADVICE_KEEP,        /* the scenario's own value */
    ADVICE_USE,
} AdviceKind;

typedef struct Advice {
    AdviceKind kind;
    double value;         /* NaN unless there is one to keep or to use */
    bool is_cut_by_start; /* a range that started lower might give another value */
    bool is_cut_by_end;
} Advice;

typedef struct Plan {
    TrialRules rules;
    char *key;
    Range range;
    PresentValue present;
    bool logarithmic;
    bool refines;     /* values lie between those of the grid */
    Variant *example; /* at the advised value, or else the last that is valid */
    GArray *trials;
    GArray *outside; /* the scenario's own value, if the range does not hold it */
    Advice advice;
    /* The rest is used only where the key is a group's `count`. */
    GArray *one_down; /* the same values, with a process absent throughout */
    GArray *crash;    /* the advised value, with a process killed at `crash_at`; NULL if none runs then */
    Micros crash_at;
} Plan;

/* `find` is KEY=FROM:TO or KEY=FROM:TO:STEP. The plan borrows the document and the criteria. */
Plan *plan_new(const Document *document, const char *find, int runs, const Criteria *criteria,
               GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Plays values until the advice stands. The runner must last as long as the plan. */
bool plan_search(Plan *plan, const Runner *runner, GError **error);

/* Whether it found that the targets can be met. */
static inline bool plan_succeeds(const Plan *plan)
{
    return plan->advice.kind != ADVICE_NONE && plan->advice.kind != ADVICE_UNCONFIRMED;
}

/* Returns the trial of a value, within the range or outside it, or NULL if it has none. */
Trial *plan_trial(const Plan *plan, double value);

/* Returns the point at which the key has that value. */
Overrides *plan_point(const Plan *plan, double value);

/* Returns a GArray with each TrialSpan of the trials, in order. */
GArray *plan_spans(const GArray *trials);

/* A plan is a search of one key, so a trial lies at that key's value, in the unit of a Quantity. */
static inline Coordinates at_value(double value)
{
    return (Coordinates){{value}};
}

static inline double tried_value(const Trial *trial)
{
    return trial->at.of_key[0];
}

/* Returns NULL if that value, which may be NaN, is not among the trials. */
static inline Trial *find_tried(const GArray *trials, double value)
{
    return trials_find(trials, at_value(value));
}

/* Writes the value of the trial in that place as --set takes it. */
static inline Text plan_value(const Plan *plan, guint index)
{
    return range_format(&plan->range, tried_value(trial_at(plan->trials, index)));
}
