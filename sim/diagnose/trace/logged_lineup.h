/* Makes the lineup of an incident, and numbers its partitions as the lineup does. */
#pragma once

#include "diagnose/incident.h"

/* It gives each member that ran in the incident's stretch of time its `consumer`. */
Lineup *logged_lineup_new(GroupIncident *incident);

/* Whether any of the life lies in the incident's stretch of time. */
bool life_is_shown(const GroupIncident *incident, const MemberLife *life);

/* The partition's id, or NOT_LOGGED if the lineup has no room for it. */
int logged_lineup_partition(const Lineup *lineup, NamedPartition partition);
