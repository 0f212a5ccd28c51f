/* Faults that each heal, and the scenario that plays them on a group. */
#pragma once

#include "scenario/document.h"

typedef enum Injection {
    INJECT_PAUSE,
    INJECT_STALL,
    INJECT_CRASH,
    INJECT_RESTART,
    INJECT_JOIN,
    INJECT_NETWORK_CUT,
    INJECT_BROKER_CRASH,
    INJECT_BROKER_RESTART,
    INJECT_FAIL,
    INJECTION_COUNT,
} Injection;

/* These are the words of --faults, and then NULL. */
extern const char *const INJECTION_NAMES[INJECTION_COUNT + 1];

typedef struct Fault {
    Injection kind;
    Micros at;
    Micros length;   /* until it heals; 0 for a join */
    const char *who; /* interned: a process or an entry; for a broker, the group whose coordinator it is */
    int broker;      /* or BROKER_COORDINATOR */
} Fault;

enum { LIMIT_FAULTS = 30 };

typedef struct Schedule {
    const Document *group; /* no events; its entries that never start are there to join */
    uint64_t seed;
    int count;
    Fault faults[LIMIT_FAULTS]; /* in order of time */
} Schedule;

static inline bool fault_is_of_broker(const Fault *fault)
{
    return fault->kind == INJECT_BROKER_CRASH || fault->kind == INJECT_BROKER_RESTART;
}

/* The schedule must have room for the fault, which goes in at its place in time. */
void schedule_insert(Schedule *schedule, Fault fault);
void schedule_remove(Schedule *schedule, int index);

/* Returns when the last fault is over, or 0 if there is none. */
Micros schedule_healed_at(const Schedule *schedule);

/* Derives the scenario that plays the schedule, without the events at or after `duration`. */
Document *schedule_document(const Schedule *schedule, Micros duration);
