/* How a value of a tuned setting is written into a consumer entry, what stands in its way, and what the
 * change takes. The edits are those of `check` (study/check/edits.h), so that they can be worded as its fixes
 * are. */
#pragma once

#include "study/protocols/options.h"
#include "study/tune/tunable.h"

/* One value for one entry. */
typedef struct Retuning {
    TunableKind kind;
    const TunedValue *value;
    const Subject *subject;
    const ProtocolOption *options; /* by OptionKind, with the timers left alone */
    bool keeps_heartbeat;          /* a shorter session must not bring a shorter heartbeat with it */
} Retuning;

/* Returns a new sentence on why the entry cannot have that value with its present releases, or NULL. */
char *retuning_obstacle(const Retuning *retuning);

/* Adds the edits, with those of any settings that must follow. */
void retuning_add_edits(const Retuning *retuning, Overrides *edits);

/* Adds to a list of texts what the change takes beyond one rolling restart. */
void retuning_add_needs(const Retuning *retuning, GPtrArray *needs);
