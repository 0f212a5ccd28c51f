/* One value of a plan's key, played often enough to tell whether it passes. */
#pragma once

#include "study/caveats/caveats.h"
#include "study/run_queue.h"
#include "study/tally.h"

typedef struct Trial {
    double value;
    char **assignments; /* NULL when there is nothing to play */
    char *refusal;
    bool played;
    Summary summary; /* its latencies are those that targets are judged by */
    Caveats *caveats;
    /* Only a value that is about to be recommended gets runs on seeds that the search has not used. */
    int64_t fresh_runs;
    int64_t fresh_passed;
    bool is_refuted; /* too many of those failed */
} Trial;

/* A GArray of Trial, in rising order of value. */
GArray *trials_new(void);

static inline Trial *trial_at(const GArray *trials, guint index)
{
    return &g_array_index(trials, Trial, index);
}

/* Whether it passed the search's runs, and fresh ones have not refuted that. */
static inline bool trial_holds(const Trial *trial)
{
    return trial->summary.passes && !trial->is_refuted;
}

/* NULL if that value is not among them. */
Trial *trials_find(const GArray *trials, double value);

/* Takes `assignments`. Returns NULL, and does nothing, if the value is there already. */
Trial *trials_add(GArray *trials, double value, char **assignments);

/* How trials are played and judged. */
typedef struct TrialRules {
    const Document *document;
    const Criteria *criteria;
    const Runner *runner;
    int runs;
} TrialRules;

/* Plays those not yet played. One whose first few runs already rule it out gets no more. */
bool trials_play(GArray *trials, const TrialRules *rules, GError **error);

/* Of many values that are tried, some pass by luck, and a search prefers just those. So this plays
 * `assignments` on the seeds that follow the search's, and refutes the trial, which has passed, unless the
 * share holds over all the runs. Where it is called again with other assignments, the worst counts. */
bool trial_recheck(Trial *trial, char *const *assignments, const TrialRules *rules, GError **error);
