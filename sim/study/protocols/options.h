/* The ways to run a group that a scenario could move to, and what each move takes. */
#pragma once

#include "scenario/override/override.h"

typedef enum OptionKind {
    OPTION_PRESENT,
    OPTION_COOPERATIVE,
    OPTION_STATIC,
    OPTION_KIP_848,
    OPTION_TUNED, /* the present protocol, with the timers that the other options get */
    OPTION_COUNT
} OptionKind;

/* Needs and drops are texts. A need or a drop of only some entries begins with their names: "(web, mail)
 * ...". */
typedef struct ProtocolOption {
    OptionKind kind;
    const char *name;
    char *obstacle;       /* a sentence on why no consumer can move to it; NULL if some can */
    Overrides *overrides; /* none if the scenario is like that already */
    GPtrArray *needs;
    GPtrArray *drops; /* the settings of the scenario that must go, with their values */
} ProtocolOption;

ProtocolOption protocol_option_make(const Document *document, const Scenario *scenario, OptionKind kind);

/* The same move with the session and the heartbeat left as they are, for a study that chooses those itself.
 */
ProtocolOption protocol_option_make_bare(const Document *document, const Scenario *scenario, OptionKind kind);

void protocol_option_clear(ProtocolOption *option);
