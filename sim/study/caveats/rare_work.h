/* Follows one run for the troubles that are part of a consumer's work, and that a short run may never meet:
 * GC pauses, slow records and poison records. It is the part of a FaultWatch that knows these. */
#pragma once

#include "observe/result.h"
#include "scenario/scenario.h"
#include "trace/trace.h"

typedef struct RareWork RareWork;

/* NULL if the scenario has none of them. */
RareWork *rare_work_new(const Scenario *scenario);
void rare_work_free(RareWork *rare);

/* Takes every event of the run. A GC pause counts only where it `hits_work`. */
void rare_work_event(RareWork *rare, const TraceEvent *event, bool hits_work);

/* Adds a sentence for each that the run did not meet. */
void rare_work_tell_missed(const RareWork *rare, const RunResult *result, GPtrArray *texts);
