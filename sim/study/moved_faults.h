/* Where a study varies `count` or `threads`, every size must meet the same faults, or the smallest would pass
 * for want of them. So an event that names a pod or a thread which a size lacks goes to one that it has. */
#pragma once

#include "scenario/document.h"

/* Rewrites the `who` of such events in `document`, which `scenario` was read from, and adds a sentence to
 * `notes` for each. The last pod that is left takes the place of a removed one, except that two pods which
 * the events name stay two while there are pods enough. Returns whether anything moved. */
bool move_faults_of_removed_pods(Document *document, const Scenario *scenario, GPtrArray *notes);
