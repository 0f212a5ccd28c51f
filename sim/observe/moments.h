/* The moments of a run at which a group or a member changes state: what a fault can be aimed at. */
#pragma once

#include "trace/trace.h"

typedef struct Moment {
    Micros at;
    TraceKind kind;
    int group;    /* or TRACE_NOBODY */
    int consumer; /* whom it concerns, which for a new generation is the leader; or TRACE_NOBODY */
    bool emptied; /* a generation with no members */
} Moment;

typedef enum Phase {
    PHASE_STEADY,
    PHASE_JOIN,
    PHASE_SYNC, /* from a new generation or target until the group is stable */
    PHASE_FAILOVER,
    PHASE_COUNT,
} Phase;

/* A GArray of Moment, in order of time. */
GArray *moments_new(void);

/* Keeps the event if it is such a moment, up to a fixed number. */
void moments_note(GArray *moments, const TraceEvent *event);

/* What the group was doing just before `time`. */
Phase moments_phase(const GArray *moments, int group, Micros time);
