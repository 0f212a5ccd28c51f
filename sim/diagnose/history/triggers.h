/* Works out from the clients' lines who set a rebalance off, why, and whom it waited for, wherever the
 * coordinator's log does not say. */
#pragma once

#include "diagnose/incident.h"

/* The rounds must have been found. It moves the start of an inferred round back to its first sign. */
void triggers_find(GroupIncident *incident);
