/* Finds a group's rebalances. The coordinator's log has each of them. Without it they are pieced together
 * from the generations that members joined. */
#pragma once

#include "diagnose/incident.h"

/* The lives must be complete. It gives each join and each assignment of a client's its round. */
void rounds_find(GroupIncident *incident);

/* The first round whose join phase ended after `time`, or else the number of rounds. */
int rounds_find_after(const GroupIncident *incident, Micros time);

/* What a coordinator's line gives as the cause of a rebalance or of a removal; CAUSE_NONE for any other line.
 */
TraceCause rounds_cause_of(const Clue *clue);

TraceCause rounds_cause_of_trigger(LoggedTrigger trigger);
