/* The events of an incident's trace, before they are put in order. */
#pragma once

#include "diagnose/incident.h"

typedef struct EventDraft {
    TraceEvent event; /* its time is on the logs' clock, and it owns its partitions */
    EpisodeSource source;
} EventDraft;

typedef struct EventDrafts {
    const GroupIncident *incident;
    const Lineup *lineup;
    GArray *drafts; /* of EventDraft */
} EventDrafts;

/* Adds an event in which nothing else is known yet. The result lasts until the next is added. `life` may be
 * NOT_LOGGED. */
EventDraft *drafts_add(const EventDrafts *drafts, TraceKind kind, Micros at, int life);

/* What each member's own lines show: its start and end, its joins and its partitions. */
void drafts_add_lives(const EventDrafts *drafts);

/* What the coordinator did. */
void drafts_add_rounds(const EventDrafts *drafts);

/* The faults that are known, and none of which the logs leave the cause open. */
void drafts_add_faults(const EventDrafts *drafts);
