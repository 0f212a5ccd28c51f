/* Adds what the coordinator says of each member id to the life of its owner, and makes a member of each id
 * that is nobody's. */
#pragma once

#include "diagnose/incident.h"

/* The members with logs of their own must have been found. Of two lines that say the same, it clears the kind
 * of the second. */
void member_ids_attach(GroupIncident *incident);

/* The other life that had the same static id and had last started by `time`, or NOT_LOGGED. */
int member_ids_find_rival(const GroupIncident *incident, int life, Micros time);
