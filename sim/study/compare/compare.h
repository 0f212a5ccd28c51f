/* Cases played with the same seeds, and their differences from the first, seed by seed. */
#pragma once

#include "study/run_queue.h"
#include "study/tally.h"

enum { LIMIT_CASES = 24, LIMIT_COMPARE_RUNS = 10000 };

typedef struct Case {
    char *label;
    char **assignments;
    Variant *variant;
    Outcome *outcomes;
    Summary summary;
    Estimate differences[METRIC_COUNT];
} Case;

typedef struct Comparison {
    int runs;
    uint64_t seed;
    Criteria criteria; /* by which it was summarised */
    int case_count;
    Case cases[LIMIT_CASES];
} Comparison;

/* Each text is "LABEL: KEY=VALUE KEY=VALUE". A single case is set against the scenario as written. */
Comparison *comparison_new(const Document *document, char *const *texts, int runs, bool exact,
                           GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

void comparison_play(Comparison *comparison, const Criteria *criteria, const Runner *runner);

/* Fills each case's summary and differences from its outcomes. comparison_play ends with it. */
void comparison_summarise(Comparison *comparison, const Criteria *criteria);

/* `one` less `other`, seed by seed. */
Estimate comparison_difference(const Comparison *comparison, const Case *one, const Case *other,
                               Metric metric);

/* Each case's run of the first seed, as a RunResult with a timeline. */
GPtrArray *comparison_timelines(const Comparison *comparison, bool exact);

/* Whether the interval of a paired difference leaves out 0. */
static inline bool difference_is_clear(const Estimate *difference)
{
    return difference->low > 0 || difference->high < 0;
}
