/* Finds the pause in a GC log that accounts for a member's silence. */
#pragma once

#include "diagnose/incident.h"

typedef struct PauseSought {
    Micros during; /* a moment that it must cover, if its end is not known */
    Micros end;    /* when the member was next heard of, or NEVER */
    Micros least;  /* of its length */
} PauseSought;

/* Returns a new array of the pauses of all logs that are long enough to matter. */
GPtrArray *gc_pauses_list(const LogEvidence *evidence);

/* Returns NULL if none fits. A GC log that names another pod, or is a broker's, is never taken. `end` becomes
 * the time at which the pause ended, since the log may have only the JVM's uptime. */
const Clue *gc_pauses_find(const GroupIncident *incident, const GPtrArray *pauses, int life,
                           PauseSought sought, Micros *end);
