/* An option may lose a drill through a fault of one release. So where it has failed commits or duplicates,
 * the drill is played again with later releases, to find the first that has none. */
#pragma once

#include "study/protocols/protocols.h"

/* Fills in `side_effects`. The drills must have been played. */
void protocols_find_side_effects(Protocols *protocols, const Runner *runner);
