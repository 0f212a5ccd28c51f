/* Folds a sweep's runs, in order, into a summary of each point. */
#pragma once

#include "study/caveats/caveats.h"
#include "study/sweep/sweep.h"
#include "study/tally.h"

#include <stdio.h>

/* A larger sweep has its points in points.csv only. */
enum { MOST_POINTS_KEPT = 10000 };

typedef struct Point {
    Summary summary;
    char *refusal;
    double batch_share; /* by the rule of thumb; NaN where it does not apply */
    bool is_untested;   /* it passes, but no batch filled */
} Point;

typedef struct Points {
    const Sweep *sweep;
    Tally *tally;
    FILE *csv;    /* may be NULL */
    GArray *kept; /* of Point: all of them, or none */
    int64_t count;
    int64_t passing;
    int64_t refused;
    int64_t behind; /* with a run that did not keep up */
    int64_t untested;
    int64_t safely_unfilled; /* others at which no batch filled, if the sweep is about batches */
    int64_t by_gravest_run[VERDICT_COUNT + 1]; /* the last is of points whose runs have no verdict */
    Caveats *caveats;
    char *first_refusal;
} Points;

Points *points_new(const Sweep *sweep, const Criteria *criteria, FILE *csv);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

/* This is an OutcomeSink, whose context is the Points. It must get every run of the sweep, in order. */
void points_add(void *context, int64_t number, const Outcome *outcome);
