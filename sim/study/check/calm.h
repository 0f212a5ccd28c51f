/* The form of a scenario on which drills are run. It has the traffic of the busiest five minutes, the most
 * pods and partitions that the scenario reaches, and no trouble of its own: no GC pauses, no slow or poison
 * records, and no events but deploys, which stay as the pattern for that drill. */
#pragma once

#include "scenario/document.h"

/* `scenario` was read from `document`. The result has the same topics and entries, in the same order. */
Document *calm_document_new(const Document *document, const Scenario *scenario);
