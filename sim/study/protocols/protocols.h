/* A scenario's present settings beside the other protocols, in each drill. */
#pragma once

#include "study/compare/compare.h"
#include "study/drills/drill.h"
#include "study/protocols/options.h"

/* Failed commits or duplicates that an option has in most runs of a drill. */
typedef struct SideEffect {
    OptionKind option;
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
    OptionKind option_count; /* without OPTION_TUNED where there is nothing to tune */
    ProtocolOption options[OPTION_COUNT];
    Drill drills[DRILL_PROTOCOLS_COUNT];
    Comparison
        *comparisons[DRILL_PROTOCOLS_COUNT]; /* a case for each option; NULL for a drill that does not fit */
    GArray *side_effects;
} Protocols;

Protocols *protocols_new(const Document *given, int runs, bool exact, GError **error);
void protocols_free(Protocols *protocols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protocols, protocols_free)

void protocols_play(Protocols *protocols, const Criteria *criteria, const Runner *runner);

/* Whether it passes in every drill. */
bool protocols_option_passes(const Protocols *protocols, OptionKind option);

/* Submits one run of a drill's variant. Each run has its own seed, and begins the drill at its own moment. */
void protocols_submit_run(RunQueue *queue, Variant *variant, int run, int64_t tag, bool exact);

/* releases.c: fills `side_effects`, once the drills are played. */
void protocols_find_side_effects(Protocols *protocols, const Runner *runner);

/* How an option stands against the present settings in one drill. */
typedef enum OptionStanding {
    STANDING_NONE,
    STANDING_WINS,      /* clearly better in idle time or duplicates, no worse in the other, and unbeaten */
    STANDING_TRADE_OFF, /* it would win, but for its duplicates */
} OptionStanding;

/* standing.c. Whether it passes, and without a grave verdict that the present settings do not get.
 */
bool protocols_is_acceptable(const Comparison *comparison, const ComparedCase *one);

/* With one run there is no standing, as chance cannot be told from a gain. */
OptionStanding protocols_standing(const Comparison *comparison, OptionKind option);
