/* A scenario's present settings beside the other protocols, in each drill. */
#pragma once

#include "study/compare.h"
#include "study/drill.h"
#include "study/protocol_options.h"

typedef struct Protocols {
    Scenario *scenario; /* at its largest size and its peak, with no events but deploys */
    bool is_resized;
    bool is_at_peak;
    ProtocolOption options[OPTION_COUNT];
    Drill drills[DRILL_PROTOCOLS_COUNT];
    Comparison
        *comparisons[DRILL_PROTOCOLS_COUNT]; /* a case for each option; NULL for a drill that does not fit */
} Protocols;

Protocols *protocols_new(const Document *given, int runs, bool exact, GError **error);
void protocols_free(Protocols *protocols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protocols, protocols_free)

void protocols_play(Protocols *protocols, const Criteria *criteria, const Runner *runner);

/* Whether it passes in every drill. */
bool protocols_option_passes(const Protocols *protocols, OptionKind option);
