/* When a probe has had runs enough, and what they show.
 *
 * A search prefers whatever passes by luck, so the promised share is not enough to pass: the misses must be
 * so few that a size which only just keeps the promise would have more, three times in four. At 95%, that
 * allows none in 40 runs and two in 80. */
#pragma once

#include "study/capacity/probe.h"

/* No probe has more than this many times --runs. */
enum { MOST_RUNS_FACTOR = 4 };

typedef struct Evidence {
    const Criteria *criteria;
    /* If the figures keep clear of the targets, `usual` runs are played, or as few as `least` if they take
     * more than the steps allowed. Otherwise it may take `most`, and the `most_steps`. */
    int least;
    int usual;
    int most;
    double steps_allowed;
    double most_steps;
    bool stops_on_failure;
    bool is_near_full; /* a queue can then run away in any one run, however calm the others were */

    int runs;
    int misses;
    double steps;
    double sums[MOST_TARGETS];
    double squares[MOST_TARGETS];
    double worst[MOST_TARGETS];
    int zeros[MOST_TARGETS];
} Evidence;

/* It borrows the probe's criteria. `load` is that of the busiest consumer. */
Evidence evidence_new(const SizedService *service, const Probe *probe, double load);
void evidence_add(Evidence *evidence, const Outcome *outcome, bool passed);

/* The runs of the next round; 0 if it is decided. */
int evidence_runs_wanted(const Evidence *evidence);
bool evidence_passes(const Evidence *evidence);
