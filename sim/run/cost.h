/* The parts of the rough count of steps by which run_check_cost refuses a run that would take hours. A step
 * is about one timer of the engine. */
#pragma once

#include "model/fast_forward/duty.h"

enum { STEPS_A_POLL = 2, STEPS_A_RECORD = 2 };

typedef struct Cost {
    double steps;
    double largest;           /* the steps of the largest single part */
    const char *largest_kind; /* what that part is, in words for the user */
} Cost;

static inline void cost_add(Cost *cost, double steps, const char *kind)
{
    cost->steps += steps;
    if (steps > cost->largest)
        *cost = (Cost){cost->steps, steps, kind};
}

/* How often something happens in the run. Nothing repeats faster than once a millisecond. */
static inline double cost_times(const Scenario *scenario, double interval_us)
{
    return (double)scenario->duration / MAX(interval_us, (double)MILLISECOND);
}

/* What the estimate needs to know of a scenario's events. */
typedef struct EventDigest {
    Micros *time_down;    /* by a number of brokers: how long at least so many are down */
    GSList **slow_spells; /* by entry: the EventSpecs that slow its consumers or their network */
    double
        *failing_us; /* by entry: the time for which "fail" events strike its consumers, summed over them */
    double *dependency_failing_us; /* by dependency: how long it fails */
    int entry_count;
} EventDigest;

void event_digest_init(EventDigest *digest, const Scenario *scenario);
void event_digest_clear(EventDigest *digest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventDigest, event_digest_clear)

/* The consumers of one entry, with one set of settings. */
typedef struct Readers {
    const Scenario *scenario;
    const EntrySpec *entry;
    const ConsumerSpec *spec;
    LoopShape shape;
    double count;
    double share;   /* of their group, and so of its records */
    bool exact;     /* the user asked for --exact */
    bool plays_all; /* every poll is played, for that reason or because the loop or the client has not opted
                       in */
    double quiet_share; /* of the cost of heartbeats and the like that is left where they rest */
    const EventDigest *events;
} Readers;

/* Adds their polls, their fetches, and the commits that follow polls. */
void cost_add_polls(Cost *cost, const Readers *readers);

/* Adds the attempts that fail, and what a framework's loop does by the clock. */
void cost_add_retries(Cost *cost, const Readers *readers);
void cost_add_framework(Cost *cost, const Readers *readers);

/* The most records a second that the consumer gets through. */
double cost_capacity(const Duty *duty);

/* One consumer's steps for so many records if every poll is played: in small batches if it keeps up, or else
 * in full ones. */
double cost_of_polls(const Duty *duty, double records, bool keeps_up);

/* One consumer's steps for a backlog of so many records, where polls are summed if they may be. */
double cost_of_backlog(const Duty *duty, double records);

/* One consumer's steps for polling so many records that it never gets to, as far as its loop's queue holds
 * them. */
double cost_of_queueing(const Duty *duty, double records);

/* One consumer's steps for so many seconds of its traffic in which nothing is skipped. */
double cost_of_playing(const Duty *duty, double seconds);
