/* One point of a search, played often enough to tell whether it passes. A search chooses points, of one key
 * or of several, and adds them here. All points are played on the same seeds, so that they differ only by
 * their values, and the one that the search is about to recommend is checked on fresh seeds. */
#pragma once

#include "study/caveats/caveats.h"
#include "study/run_memo.h"
#include "study/run_queue.h"
#include "study/tally.h"

enum { MOST_SEARCH_KEYS = 16 };

/* Where a point lies in its search: a number for each key, and 0 beyond them. A key whose values are no
 * numbers counts them off. */
typedef struct Coordinates {
    double of_key[MOST_SEARCH_KEYS];
} Coordinates;

typedef struct Trial {
    Coordinates at;
    Overrides *point; /* the keys with their values; NULL if the group has no process left to play */
    char *refusal;    /* NULL unless the point's scenario is refused */
    bool played;
    Summary summary; /* its latencies are those that targets are judged by */
    Caveats *caveats;
    int skipped_until; /* the highest of its runs'; see Outcome */
    /* Only a point that is about to be recommended gets runs on seeds that the search has not used. */
    int64_t fresh_runs;
    int64_t fresh_passed;
    bool is_refuted; /* too many of those failed */
} Trial;

/* Returns a GArray of Trial, which is kept in rising order of the first key, then of the second, and so on.
 * Adding a trial moves the others in memory. */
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

/* Returns NULL if no trial lies there. */
Trial *trials_find(const GArray *trials, Coordinates at);

/* Takes `point` over. If a trial lies there already, it adds none and returns NULL. */
Trial *trials_add(GArray *trials, Coordinates at, Overrides *point);

/* How trials are played and judged. */
typedef struct TrialRules {
    const Document *document;
    const Criteria *criteria;
    const Runner *runner;
    int runs;
    RunMemo *memo;          /* may be NULL; a run that it holds is not played again */
    bool stops_once_passed; /* for a search that shows no figures: a sure pass, or one run, may end a trial */
} TrialRules;

/* Plays the trials that are new. Each gets no run beyond the one that rules it out, so a summary may have
 * fewer than `runs`. It fails if a key of some point fits nowhere, or if the runner is stopped, and then
 * leaves them all unplayed. */
bool trials_play(GArray *trials, const TrialRules *rules, GError **error);

/* Of many points that are tried, some pass by luck, and a search prefers just those. So this plays `point`,
 * which is the trial's own or a harder form of it, on the seeds that follow the search's. It refutes the
 * trial, which must hold so far, unless the share holds over all the runs. If it is called again with another
 * form, the worst counts. */
bool trial_recheck(Trial *trial, const Overrides *point, const TrialRules *rules, GError **error);
