/* Whether a running consumer keeps up, and in what state. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* False for a consumer that is disturbed, has no partitions, cannot keep up, or whose polls may come near a
 * timeout. `state` is complete only if it returns true. */
bool steady_state_assess(const FastForward *forward, SteadyState *state);
