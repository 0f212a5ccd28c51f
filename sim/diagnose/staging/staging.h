/* One attempt at a scenario that replays an incident: the logs' facts, with one guess at what they leave
 * open.
 */
#pragma once

#include "diagnose/staging/seats.h"
#include "scenario/document.h"

typedef struct ReplayGuess {
    FaultWay way; /* for the faults that allow it; the others are played in their first way */
    /* A session runs from the last heartbeat, which came up to an interval before the fault. This is that
     * time, less half of the interval, in halves of the interval. */
    int nudge;
    bool starts_apart;   /* the pods of the first generation start at their own times, and not together */
    bool skips_delay;    /* the brokers have no initial delay, if that is not logged */
    bool is_cooperative; /* if the assignor is not logged */
    int seed;
} ReplayGuess;

typedef struct ReplayStaging {
    const ReplayCast *cast;
    const Seating *seating;
    ReplayGuess guess;
    Document *document;
    /* The scenario's time 0, on the logs' clock. It is before the logs begin if a group that was running
     * needs time to form, or a fault began earlier. */
    Micros origin;
    Micros tolerance;   /* within which a replay can place what depends on the phase of heartbeats */
    unsigned ways;      /* that some fault was played in */
    GPtrArray *dropped; /* the names of logged settings that could not be played */
} ReplayStaging;

/* Fails if no valid scenario can be made. */
ReplayStaging *replay_staging_new(const ReplayCast *cast, const Seating *seating, ReplayGuess guess,
                                  GError **error);
void replay_staging_free(ReplayStaging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayStaging, replay_staging_free)

/* Marks what is now written at that path as assumed. */
void staging_assume(const ReplayStaging *staging, const char *format, ...) G_GNUC_PRINTF(2, 3);
