/* Remembers what last befell each consumer, so that a removal or a late join can be traced to its root.
 *
 * A timeout is put down to the incident that covers most of the time that it counted. An incident need not
 * know its length when it begins: it then covers all time until an event ends it. Episodes and mishaps hold
 * copies of incidents, and give them their length when `ended_fault` says that there is one to give. */
#pragma once

#include "observe/parts/operations.h"
#include "observe/parts/ownership.h"

typedef struct ConsumerHistory {
    int processes;   /* that it has had */
    Incident ending; /* why its present process is closing */
    Incident gone;   /* why its last process ended */
    Micros gone_at;
    bool gone_is_member; /* the coordinator still takes that process for a member */
    Incident crash;      /* the latest incident of each sort */
    Incident pause;
    Incident network;
    Incident busy;
    Micros fetch_wait; /* before its last join */
    Release client;    /* of its present process */
    Micros delayed;    /* by its dependency, since it left poll for `busy` */
    /* These are of the trace's latest word of such a delay. */
    Micros last_delay;
    Micros last_delay_at;
    double last_delay_share;
    int last_dependency;

    Incident earlier_pause; /* it is taken up again if `pause` turns out to be too short to matter */
    Departure departure;    /* until its next assignment */
    bool failed_as_leader;  /* since it was last removed */
} ConsumerHistory;

typedef struct Causes {
    RunResult *result;
    const Ownership *ownership;
    const Operations *operations;
    ConsumerHistory *consumers;
    bool ended_fault; /* the last event may have ended a fault that began without a length */
} Causes;

void causes_init(Causes *causes, RunResult *result, const Ownership *ownership, const Operations *operations);
void causes_event(Causes *causes, const TraceEvent *event);
void causes_finish(Causes *causes);

/* The incident that begins with this event of a consumer. */
Incident causes_incident_of(const Causes *causes, const TraceEvent *event);

/* What kept the consumer from acting between `from` and `now`, if anything did. */
Incident causes_find_incident(const Causes *causes, int consumer, Micros from, Micros now);
