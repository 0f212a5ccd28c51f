/* Tries schedules of faults until one breaks a guarantee, or the runs or the time are used up. */
#pragma once

#include "study/hunt/hunt.h"

/* Fills in the hunt's coverage. If a schedule breaks a guarantee, it sets `find` and returns true. `quiet` is
 * the run without faults, and `runner` only shows the progress and gives the number of jobs. */
bool hunt_search(Hunt *hunt, const HuntRules *rules, const Runner *runner, const ScheduleRun *quiet,
                 Schedule *find);
