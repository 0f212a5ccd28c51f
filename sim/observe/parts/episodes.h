/* Cuts each group's history into episodes, and charges idle time and moved partitions to them.
 *
 * Costs go to the group's latest episode. An episode is charged with idle time from when every partition was
 * last held, or from its root cause if it takes over from another, until all are held again or the next takes
 * over. */
#pragma once

#include "observe/parts/causes.h"

enum { NO_EPISODE = -1 };

typedef struct GroupEpisodes {
    /* These three are places in the result's episodes. Each is NO_EPISODE if there is none, or no room for
     * it. */
    int latest;    /* which costs go to */
    int rebalance; /* which is under way */
    int failover;  /* the last one */
    bool rebalancing;
    Micros passed_work_until; /* when an assignment last came in the midst of a member's work */
    Micros rebalance_began;
    bool is_charging_idle;
    double idle_charged_s; /* how much of the group's idle time has been charged, or passed over */
} GroupEpisodes;

typedef struct Episodes {
    RunResult *result;
    const Ownership *ownership;
    const Operations *operations;
    const Causes *causes;
    GroupEpisodes *groups;
    Micros counted_from;   /* the end of the warm-up, once it has ended */
    Incident broker_fault; /* the latest crash or stop of a broker */
    int faulty_broker;
} Episodes;

void episodes_init(Episodes *episodes, RunResult *result, const Ownership *ownership,
                   const Operations *operations, const Causes *causes);
void episodes_event(Episodes *episodes, const TraceEvent *event);

/* The episode that the group's costs go to, or NULL. The pointer is valid until the next event. */
Episode *episodes_latest(const Episodes *episodes, int group);

/* Drops the episodes of the warm-up. Returns how many processes are still down after a fatal error. */
int episodes_end_warmup(Episodes *episodes);
void episodes_finish(Episodes *episodes);
