/* Cases played with the same seeds, and their differences from the first, seed by seed. */
#pragma once

#include "study/run_queue.h"
#include "study/tally.h"

enum { LIMIT_CASES = 24, LIMIT_COMPARE_RUNS = 10000 };

typedef struct ComparedCase {
    char *label;
    Overrides *overrides;
    Variant *variant;
    Outcome *outcomes; /* by run */
    Summary summary;
    Estimate differences[METRIC_COUNT];
} ComparedCase;

/* Asks the queue for the run of that number, with which every case is played alike. */
typedef void (*RunSubmitter)(RunQueue *queue, Variant *variant, int run, int64_t tag, bool exact);

typedef struct Comparison {
    RunSubmitter submit; /* at first one that only gives each run its seed */
    int runs;
    uint64_t seed;
    Criteria criteria; /* by which it was summarised */
    int case_count;
    ComparedCase cases[LIMIT_CASES];
} Comparison;

Comparison *comparison_new(int runs);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Adds `document` with the overrides as a case, for which there must be room. A case that cannot be played is
 * an error. */
bool comparison_add(Comparison *comparison, const char *label, const Document *document,
                    const Overrides *overrides, bool exact, GError **error);

/* Plays every run, and fills in each case's outcomes, summary and differences. */
void comparison_play(Comparison *comparison, const Criteria *criteria, const Runner *runner);

/* Estimates `one` less `other`, seed by seed. */
Estimate comparison_difference(const Comparison *comparison, const ComparedCase *one,
                               const ComparedCase *other, Metric metric);

/* Whether the interval of a paired difference leaves out 0. */
static inline bool difference_is_clear(const Estimate *difference)
{
    return difference->low > 0 || difference->high < 0;
}
