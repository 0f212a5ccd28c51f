/* Chooses the next fault of a schedule from what happened when it was played without it. */
#pragma once

#include "study/hunt/attempt.h"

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

/* `played` has the moments of the schedule so far. False if no fault was found to fit it. */
bool aim_fault(const Baseline *baseline, const FaultLimits *limits, const Attempt *played,
               RandomStream *random, Aim *aim);
