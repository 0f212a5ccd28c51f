/* Finds the traffic curves whose peak comes only after the run has ended. */
#pragma once

#include "scenario/document.h"

/* Adds a sentence for each, for study/caveats/caveats.h. `scenario` was read from `document`. */
void missed_peaks_tell(const Document *document, const Scenario *scenario, GPtrArray *texts);
