/* How often each outcome occurs over the seeds of one scenario. Runs have the same outcome if they agree in
 * their verdict, their rebalances and their expulsions, which are what a race changes. */
#pragma once

#include "metric/metric.h"
#include "observe/judge/verdict.h"

enum { MOST_COUNTED_OUTCOMES = 8 };

typedef struct CountedOutcome {
    VerdictCode verdict;
    double rebalances;
    double expulsions; /* sessions that expired, and poll timeouts */
    int64_t runs;
} CountedOutcome;

/* It begins as all zeros. */
typedef struct OutcomeCounts {
    int64_t runs; /* including those whose outcome came too late to get a place */
    int count;
    CountedOutcome outcomes[MOST_COUNTED_OUTCOMES]; /* the commonest first */
} OutcomeCounts;

void outcome_counts_add(OutcomeCounts *counts, VerdictCode verdict, const double *metrics);

/* Returns a new text, such as "HEALTHY with 2 rebalances in 7 of 10 runs; OUTAGE with 3 rebalances and 1
 * expulsion in 3". It is NULL if there is one outcome, or if there are too many to be the sides of a race. */
char *outcome_counts_describe(const OutcomeCounts *counts);

/* Whether the outcomes differ in more than their rebalances. */
bool outcome_counts_differ_in_harm(const OutcomeCounts *counts);
