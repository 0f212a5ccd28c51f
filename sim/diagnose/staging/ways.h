/* What the logs leave open about each fault: the ways in which it may have come about, and the timeouts that
 * fit it. */
#pragma once

#include "diagnose/staging/cast.h"

/* Whether the fault is a member's absence, from which it may come back under another id. */
bool fault_is_absence(LoggedFault kind);

bool fault_is_of_work(LoggedFault kind);

/* The fault's `until` must be settled. */
unsigned fault_ways(const GroupIncident *incident, const CastFault *fault);

/* When the member is last known to have been polling before the fault struck; -NEVER if it never is. */
Micros fault_last_sign(const GroupIncident *incident, const CastFault *fault);

/* Narrows the cast's bounds on the timeouts by this fault. */
void fault_bound_timeouts(ReplayCast *cast, const CastFault *fault);

/* The way that is asked for if the fault allows it, and otherwise its first. */
static inline FaultWay fault_way(const CastFault *fault, FaultWay asked)
{
    return (fault->ways & WAY_BIT(asked)) != 0 ? asked : (FaultWay)g_bit_nth_lsf(fault->ways, -1);
}
