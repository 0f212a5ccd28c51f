/* The processes that ran during an incident, and what befell each, as a replay needs them. Logs show members,
 * and a scenario has processes: one process may have several threads, and many member ids in turn. All times
 * are on the logs' clock. */
#pragma once

#include "diagnose/incident.h"

/* How a fault can be played. Where the logs allow several ways, the earliest here is tried first. */
typedef enum FaultWay {
    WAY_BACKOFF,
    WAY_LONG_RECORD,
    WAY_FREEZE,
    WAY_CUT,
    WAY_CRASH,
    WAY_SLOW_BATCH,
    WAY_BROKER_CRASH,
    WAY_BROKER_STOP,
    WAY_OUTAGE, /* the coordinator goes, and no other broker takes over */
    WAY_COUNT,
} FaultWay;

#define WAY_BIT(way) (1U << (way))

typedef struct CastProcess {
    const IncidentMember *member; /* its first; NULL for one that only the group's size shows */
    int last_life;
    int threads;
    Micros from; /* when it first asked to join */
    bool was_running;
    Micros stopped; /* when it closed; NEVER if it did not */
    Micros over;    /* from then on another may have its seat; NEVER if it runs on */
    Micros next;    /* the start of the next process in its seat, or NEVER */
    int seat;
    const char *instance; /* its static id, or NULL */
    int alias; /* the life of its latest member id, if the logs do not join the two; or NOT_LOGGED */
} CastProcess;

typedef struct CastFault {
    const IncidentFault *logged;
    int process; /* NOT_LOGGED if it befell none */
    int thread;
    unsigned ways;   /* 0 if it is not played, but must come about by itself */
    bool is_of_work; /* its heartbeats went on */
    Micros struck;   /* when the member lost its place, or else when the fault showed */
    Micros until;    /* NEVER if the member is not seen to come back */
} CastFault;

typedef struct ReplayCast {
    const GroupIncident *incident;
    GArray *processes; /* of CastProcess, in the order of their starts */
    GArray *faults;    /* of CastFault, in the order in which they showed */
    bool was_running;  /* the group had formed before the stretch that is told */
    bool is_size_known;
    /* The least and the most that the session and the poll interval can have been, by when members were last
     * seen and when they were removed. These serve where the settings are not logged. */
    Micros least_session;
    Micros most_session;
    Micros most_poll_interval;
} ReplayCast;

ReplayCast *replay_cast_new(const GroupIncident *incident);
void replay_cast_free(ReplayCast *cast);

/* The first clue of that kind in the life, from that time on, or NULL. */
const Clue *life_find_clue(const MemberLife *life, ClueKind kind, Micros from);

static inline CastProcess *cast_process(const ReplayCast *cast, int number)
{
    return &g_array_index(cast->processes, CastProcess, number);
}

static inline CastFault *cast_fault(const ReplayCast *cast, guint number)
{
    return &g_array_index(cast->faults, CastFault, number);
}
