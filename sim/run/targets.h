/* Runs on which targets rest. Such a run is fast-forwarded first, and played again exactly if one of its
 * figures is too close to a target for fast-forward to decide it. The choice depends only on the scenario,
 * the seed and the targets, so it is the same on any thread and in any shard. */
#pragma once

#include "run/run.h"

/* How much is spent on the count of late records, target or no target. */
typedef enum LateCare {
    /* A run whose samples are too noisy to give it within 5% is played again, with larger ones or exactly. */
    LATE_WELL_SAMPLED,
    /* A search may need to know only which side of its targets a run is on. */
    LATE_ESTIMATED,
    /* This is for a run that is reported by its seed. Its samples are seen to as well, but if records are
     * late or nearly so, and it is cheap, it is played again exactly. */
    LATE_AS_EXACT,
} LateCare;

typedef struct Targets {
    const GArray *slos; /* of Bound; NULL for none */
    bool with_expect;   /* the scenario's own `expect` is judged too, as it is outside a study */
    LateCare late_care;
    /* If it is set, `options->trace` sees the first run too, and this is called with its context before a
     * second. Otherwise a watched run is always played twice. */
    void (*begin_again)(void *context);
} Targets;

/* Returns a new result, or NULL if the run is abandoned. `result->exact` tells how it was played, and a
 * study's run, which has no story to say so, gets a warning too. If playing it exactly is beyond the cost
 * limit, the doubtful figure is moved to the end of its range that misses the target, with a warning. */
RunResult *run_for_targets(const Scenario *scenario, const RunOptions *options, Targets targets);

/* Whether a figure that was saved from a fast-forwarded run is too close to a target to decide it. */
bool target_is_in_doubt(const Bound *target, double saved_figure);
