/* The findings that are plain counts of events, and so need no state: five metrics, what each family of
 * clients logged, and a warning for each event of the scenario that was skipped. */
#pragma once

#include "observe/result.h"

void counts_event(RunResult *result, const TraceEvent *event);

/* Forgets what the clients logged. */
void counts_end_warmup(RunResult *result);
