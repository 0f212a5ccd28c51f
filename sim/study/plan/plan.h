/* The values of one key that meet the targets. Nothing is assumed of how passing depends on the value: a
 * short range of whole numbers is tried in full, and any other on a grid that is refined at every edge. */
#pragma once

#include "study/plan/present.h"
#include "study/plan/trial.h"

enum { LIMIT_PLAN_VALUES = 2000, LIMIT_PLAN_RUNS = 10000 };

/* Neighbouring trials that all pass, by their places. */
typedef struct Span {
    guint first;
    guint last;
} Span;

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
    /* For `count` only. */
    GArray *one_down; /* the same values, with a process absent throughout */
    GArray *crash;    /* the advised value, with a process killed at `crash_at`; NULL if none runs then */
    Micros crash_at;
} Plan;

/* `find` is KEY=FROM:TO or KEY=FROM:TO:STEP. */
Plan *plan_new(const Document *document, const char *find, int runs, const Criteria *criteria,
               GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

bool plan_search(Plan *plan, const Runner *runner, GError **error);

/* Whether it found that the targets can be met. */
static inline bool plan_succeeds(const Plan *plan)
{
    return plan->advice.kind != ADVICE_NONE && plan->advice.kind != ADVICE_UNCONFIRMED;
}

/* The trial of a value, within the range or outside it; NULL if it has none. */
Trial *plan_trial(const Plan *plan, double value);

/* KEY=VALUE, and then `further` unless it is NULL. */
char **plan_assignments(const Plan *plan, double value, const char *further);

/* A GArray of Span. */
GArray *plan_spans(const GArray *trials);

/* choice.c: the advice by what has been played so far. Its value may not have been tried yet. */
Advice plan_advise(const Plan *plan);

/* The trial that came nearest to passing. */
const Trial *plan_nearest_miss(const Plan *plan, const GArray *trials);

/* down.c: the consumer entry whose `count` is sought: the first, for a bare key. */
const EntrySpec *plan_entry(const Plan *plan);

/* Plays each value that is new with one process down. Of several entries that may lose it, the worst counts.
 */
bool plan_play_one_down(Plan *plan, GError **error);

/* As trial_recheck, for the advised value with one process down. */
bool plan_recheck_one_down(Plan *plan, GError **error);

bool plan_play_crash(Plan *plan, GError **error);
