/* Whether a group got over the fault of a run, and when. Each function needs a run that has a result. */
#pragma once

#include "study/check/drill_run.h"

/* The seconds from `fault_at` to the end of the longest stretch in which a partition has no owner or two, or
 * clearly more than `usual_waiting` records wait. A killed pod that comes back later makes a second, shorter
 * stretch, which does not count. NaN if the run shows no recovery. */
double recovery_time_s(const DrillRun *run, Micros fault_at, double usual_waiting);

/* Whether the group has got over the fault, or all is in order but for a lag that shrinks. */
bool drill_run_is_recovering(const DrillRun *run);

/* Whether a longer run might have shown the recovery that this one does not. */
bool drill_run_ended_early(const DrillRun *run);

/* The records a second by which a backlog shrinks at the end of a run whose verdict is BEHIND. It is 0 unless
 * the backlog clearly falls, with nothing else amiss. */
double drill_run_draining_pace(const DrillRun *run);

static inline bool drill_run_is_catching_up(const DrillRun *run)
{
    return drill_run_draining_pace(run) > 0;
}
