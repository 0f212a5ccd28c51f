/* Finds the faults that a scenario asks for and that a run does not really meet. Each is told as a sentence,
 * for study/caveats/caveats.h. */
#pragma once

#include "observe/result.h"
#include "scenario/document.h"
#include "trace/trace.h"

/* Adds the missed faults that the scenario alone shows: skipped events, faults in the warm-up, crashes at the
 * very end, and peaks of traffic after it. */
void missed_faults_of_scenario(const Document *document, const Scenario *scenario, GPtrArray *texts);

/* Follows one run's trace for faults that hit an idle pod, and for random ones and rare work that never
 * come. */
typedef struct FaultWatch FaultWatch;

/* NULL if the scenario has no fault to watch for. */
FaultWatch *fault_watch_new(const Scenario *scenario);
void fault_watch_free(FaultWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultWatch, fault_watch_free)

/* Takes every event of the run. The context is the FaultWatch. */
void fault_watch_event(void *context, const TraceEvent *event);

/* Forgets all that was seen, before the run is played once more. The context is the FaultWatch. */
void fault_watch_forget(void *context);

/* Adds the missed faults of a run that has ended. `watch` may be NULL. */
void missed_faults_of_run(const Scenario *scenario, const RunResult *result, const FaultWatch *watch,
                          GPtrArray *texts);
