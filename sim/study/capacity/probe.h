/* A probe plays one situation until it is known whether that meets the targets in the promised share of runs.
 *
 * How many runs that takes depends on how near its figures come to the targets, and on what they cost. Cost
 * is counted in steps of simulation, and runs are played in rounds of a fixed size, so no result depends on
 * the machine or on --jobs. */
#pragma once

#include "study/capacity/situation.h"
#include "study/caveats/caveats.h"
#include "study/run_memo.h"
#include "study/runner.h"

typedef enum Rigour {
    RIGOUR_GLANCE, /* two fast-forwarded runs, to narrow a range */
    RIGOUR_CHECK,  /* a few runs, for a figure beside the answer */
    RIGOUR_SEARCH, /* for the fewest pods */
    RIGOUR_FRESH,  /* for the number to use, on seeds that no other probe has used */
    RIGOUR_SURVEY, /* on those seeds too, for its figures, and so it goes on when it fails */
} Rigour;

typedef struct Probe {
    Situation situation;
    Rigour rigour;
    /* What one run is held to. These are the user's targets in their order, with a budget put in the run's
     * own terms, and then any of the situation's own. A drain has only its own. */
    Criteria criteria;
    /* By target: a figure of `spent_at_none + spent_by_unit * metric` is the share of its budget that is
     * spent. The second is 0 for a target without a budget. */
    double spent_at_none[MOST_TARGETS];
    double spent_by_unit[MOST_TARGETS];
    Summary summary; /* its figures are those that targets are judged by */
    char *refusal;   /* NULL unless the situation is refused */
    Caveats *caveats;
    int stretch;     /* as for staging_new */
    Micros measured; /* the length of a run after its warm-up */
    double steps;
    bool passes;
} Probe;

/* Plays probes, and remembers them. Once the runner is stopped, every new probe fails at once. */
typedef struct Prober {
    const SizedService *service;
    const Runner *runner;
    GHashTable *probes;
    GHashTable *loads;
    RunMemo *memo; /* of the runs on the seeds of the search */
    double steps;  /* of all probes so far */
} Prober;

Prober prober_new(const SizedService *service);
void prober_clear(Prober *prober);

/* The prober owns what these return. prober_find plays nothing, and returns NULL if it has no such probe. */
const Probe *prober_play(Prober *prober, Situation situation, Rigour rigour);
const Probe *prober_find(const Prober *prober, Situation situation, Rigour rigour);

/* The share of its time that the busiest consumer needs at today's peak, when that size has settled. */
double prober_load(Prober *prober, int pods, int loser);

/* The seed of a probe's first run. */
uint64_t probe_first_seed(const SizedService *service, Rigour rigour);

/* The mean share of the error budget that its runs spent, by the target that is nearest to being missed. It
 * is NaN if no target has a budget. */
double probe_budget_spent(const Probe *probe);

/* The steps that a second of CPU time gives, roughly. */
#define STEPS_IN_A_SECOND 4e6
