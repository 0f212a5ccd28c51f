/* The episodes of a real incident, in the words of a simulated run's story. */
#pragma once

#include "diagnose/incident.h"

enum { EPISODE_CITES = 3 };

typedef struct ToldEpisode {
    const Episode *episode;
    const IncidentRound *round;       /* NULL for a static member's return */
    char *text;                       /* the caller frees it */
    bool is_inferred;                 /* in its cause or its trigger */
    const Clue *cited[EPISODE_CITES]; /* any may be NULL */
} ToldEpisode;

ToldEpisode episode_tell(const GroupIncident *incident, guint number);
