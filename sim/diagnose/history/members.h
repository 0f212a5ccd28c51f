/* Finds the members of a group in the clients' own logs, and when each started and closed. */
#pragma once

#include "diagnose/incident.h"

/* Gives each line of a client's its life. It clears the kind of a line that cannot be used. */
void members_find(GroupIncident *incident);

/* Each returns the number of what it adds. A new life is its member's last. */
int members_add(GroupIncident *incident, const char *name, int pod);
int members_add_life(GroupIncident *incident, int member, Micros from, bool was_running);

/* The value of the setting that fills that field of ClientSettings or BrokerSettings, in a block of settings
 * that may be NULL. It is NEVER if the block lacks it. */
Micros members_logged_length(const LogEvidence *evidence, const Clue *config, size_t field);
