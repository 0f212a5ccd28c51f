/* Sets of edits that are played on one scenario and the same seeds, so that they can be compared run by run.
 */
#pragma once

#include "study/run_queue.h"
#include "study/tally.h"

typedef struct TuneCandidate {
    Overrides *edits;
    Variant *variant;
    GArray *outcomes;   /* by seed */
    bool is_unplayable; /* its scenario is refused, or a run of it was given up */
} TuneCandidate;

typedef struct CandidatePool {
    Document *scene;
    bool has_drills; /* its deploys are drills, which become a StatefulSet's when the members become static */
    uint64_t first_seed;
    GArray *first_seeds; /* of uint64_t, where the first seeds are played in an order of their own */
    Runner runner;
    GHashTable *by_edits;
    int64_t runs;      /* that have counted so far */
    double steps;      /* that those took */
    double most_steps; /* beyond these no run counts; 0 for no limit */
    const char *stage; /* what the progress calls its runs; may be NULL */
    double progress;   /* each queue takes it half way to `progress_to` */
    double progress_to;
} CandidatePool;

/* Takes the scene over, and copies the runner. */
CandidatePool *pool_new(Document *scene, bool has_drills, uint64_t first_seed, const Runner *runner);
void pool_free(CandidatePool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CandidatePool, pool_free)

/* Returns the candidate with these edits, which the pool owns, and adds it if it is new. */
TuneCandidate *pool_candidate(CandidatePool *pool, const Overrides *edits);

static inline bool pool_is_spent(const CandidatePool *pool)
{
    return pool->most_steps > 0 && pool->steps >= pool->most_steps;
}

/* Says whether a candidate's runs so far make more of them pointless. */
typedef struct DropRule {
    bool (*is_decided)(const void *context, const TuneCandidate *candidate);
    const void *context;
} DropRule;

/* Brings each candidate up to that many runs, unless the rule, which may be empty, drops it first. It fails
 * only if the runner is stopped. */
bool pool_play(CandidatePool *pool, const GPtrArray *candidates, int runs, DropRule rule, GError **error);
bool pool_play_one(CandidatePool *pool, TuneCandidate *candidate, int runs, GError **error);

/* Rare trouble need not come in the few seeds that a search can afford. So this orders the seeds that the
 * only candidate has played: the first `count` become the worst of each stratum of `metric`, with the very
 * worst first. */
void pool_stratify_seeds(CandidatePool *pool, TuneCandidate *only, Metric metric, int count);

/* The runs from now on are that stage of the whole, which goes from one share to another. */
void pool_begin_stage(CandidatePool *pool, const char *stage, double from, double to);

static inline const Outcome *candidate_outcome(const TuneCandidate *candidate, int run)
{
    return &g_array_index(candidate->outcomes, Outcome, run);
}

/* How many runs of it can be compared. */
static inline int candidate_runs(const TuneCandidate *candidate)
{
    return candidate->is_unplayable ? 0 : (int)candidate->outcomes->len;
}

Summary candidate_summary(const TuneCandidate *candidate, const Criteria *criteria, int runs);
