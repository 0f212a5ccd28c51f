/* Replays a real incident. The logs say who ran, and when each member lost its place. They may leave open
 * what befell it, so there is a reading for each way in which that may have come about. Each reading is
 * played with a few guesses at what else is not logged, and keeps the one that agrees best with the logs. */
#pragma once

#include "diagnose/staging/match.h"
#include "study/runner.h"

typedef struct ReplayReading {
    FaultWay way; /* that tells it from the others; WAY_COUNT if no fault is played */
    ReplayStaging *staging;
    ReplayMatch match;
    double steps; /* of one run */
} ReplayReading;

typedef struct IncidentReplay {
    const GroupIncident *incident;
    char *obstacle; /* a clause on why it cannot be replayed, or NULL. With one, there are no readings. */
    ReplayCast *cast;
    Seating *seating;
    /* The first is the one to save: it matches best, and is never that of slow batches, whose traffic is made
     * to fit. */
    int reading_count;
    ReplayReading readings[WAY_COUNT + 1];
    RunResult *result; /* of the first reading, with its timeline */
} IncidentReplay;

IncidentReplay *replay_incident(const GroupIncident *incident, const Runner *runner);
void replay_free(IncidentReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IncidentReplay, replay_free)

/* Plays a run of a replay, and counts its steps. It returns NULL if the run takes too many. */
RunResult *replay_play(const Runner *runner, const Scenario *scenario, uint64_t seed, double *steps);

/* For this long a replay is played on after its logs end. */
#define REPLAY_AFTERMATH MINUTE

/* Once a search has taken this many steps, it tries nothing that it can do without. */
#define REPLAY_STEPS 5e7
