/* Chooses the next fault of a schedule from what happened when it was played without it. */
#pragma once

#include "study/hunt/schedule_run.h"

typedef struct FaultLimits {
    bool kinds[INJECTION_COUNT];
    int most; /* in one schedule */
    Micros longest;
} FaultLimits;

typedef struct Aim {
    Fault fault;
    const char *group; /* interned: the one that it befalls */
    bool near_timeout;
} Aim;

/* `played` has the moments of the schedule so far. It returns false if no fault was found to fit it. */
bool aim_fault(const Baseline *baseline, const FaultLimits *limits, const ScheduleRun *played,
               RandomStream *random, Aim *aim);
