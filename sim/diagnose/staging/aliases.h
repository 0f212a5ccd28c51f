/* A client that does not log its member id may be in an incident twice: by its pod's log, and by the
 * coordinator's lines on an id. A replay must have it once. */
#pragma once

#include "diagnose/incident.h"

/* Returns a new array by life. For one that is only an id, and that joined just as a pod's consumer started
 * or came back with no id to show for it, it has that consumer's life. Otherwise it has NOT_LOGGED. */
int *aliases_find(const GroupIncident *incident);
