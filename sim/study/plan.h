/* The values of one key that meet the targets. Nothing is assumed of how passing depends on the value: a
 * short range of whole numbers is tried in full, and any other on a grid that is refined at every edge. */
#pragma once

#include "study/range.h"
#include "study/trial.h"

enum { LIMIT_PLAN_VALUES = 2000, LIMIT_PLAN_RUNS = 10000 };

/* Neighbouring trials that all pass, by their places. */
typedef struct Span {
    guint first;
    guint last;
} Span;

typedef struct Plan {
    const Document *document;
    const Criteria *criteria;
    char *key;
    Range range;
    int runs;
    bool logarithmic;
    bool refines;     /* values lie between those of the grid */
    Variant *example; /* at the recommended value, or else the last that is valid */
    GArray *trials;
    double recommended; /* NaN if nothing passes */
    /* For `count` only. */
    GArray *one_down; /* the same values, with a process absent throughout */
    GArray *crash;    /* the recommended value, with a process killed at `crash_at` */
    Micros crash_at;
} Plan;

/* `find` is KEY=FROM:TO or KEY=FROM:TO:STEP. */
Plan *plan_new(const Document *document, const char *find, int runs, const Criteria *criteria,
               GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

bool plan_search(Plan *plan, const Runner *runner, GError **error);

/* A GArray of Span. */
GArray *plan_spans(const GArray *trials);

/* The consumer entry whose `count` is sought: the first, for a bare key. */
const EntrySpec *plan_entry(const Plan *plan);

/* plan_choice.c: the value to recommend, which may not have been tried yet; NaN if nothing passes. */
double plan_choose(const Plan *plan);

/* The trial that came nearest to passing. */
const Trial *plan_nearest_miss(const Plan *plan, const GArray *trials);

double plan_middle(const Plan *plan, double low, double high);
