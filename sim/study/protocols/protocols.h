/* A scenario's present settings beside the other protocols, in each drill. */
#pragma once

#include "study/compare/compare.h"
#include "study/drills/drill.h"
#include "study/protocols/options.h"

/* Failed commits or duplicates that an option has in most runs of a drill. */
typedef struct SideEffect {
    int option;
    DrillKind drill; /* the one in which it has the most */
    Metric metric;
    Release cure; /* the first later release that was played without any, if there is one */
    bool is_cure_of_brokers;
} SideEffect;

typedef struct Protocols {
    Scenario *scenario; /* at its largest size and its peak, with no events but deploys */
    bool is_resized;
    bool is_at_peak;
    GPtrArray *missed_peaks; /* of the scenario as given, which the drills' own traffic does not show */
    /* These are in the order of their kinds, the present one first. What the libraries lack is left out, and
     * so is OPTION_TUNED where there is nothing to tune. */
    int option_count;
    ProtocolOption options[OPTION_COUNT];
    GPtrArray *not_offered; /* a sentence for each option that the libraries lack */
    Drill drills[DRILL_PROTOCOLS_COUNT];
    /* Each has a case for each option, and is NULL for a drill that does not fit. */
    Comparison *comparisons[DRILL_PROTOCOLS_COUNT];
    GArray *side_effects; /* of SideEffect */
} Protocols;

/* Derives every option in every drill, and plays nothing yet. */
Protocols *protocols_new(const Document *given, int runs, bool exact, GError **error);
void protocols_free(Protocols *protocols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protocols, protocols_free)

void protocols_play(Protocols *protocols, const Criteria *criteria, const Runner *runner);

/* Whether the option passes in every drill. */
bool protocols_option_passes(const Protocols *protocols, int option);

/* The number of the option of that kind; -1 if it is not offered. */
int protocols_find_option(const Protocols *protocols, OptionKind kind);

/* Submits one run of a drill's variant. Each run has its own seed, and begins the drill at its own moment. */
void protocols_submit_run(RunQueue *queue, Variant *variant, int run, int64_t tag, bool exact);
