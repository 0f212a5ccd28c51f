/* The races that decide a run, each with the result of its other side. run/races.h finds them. */
#pragma once

#include "observe/result.h"
#include "trace/race.h"

/* A race whose other side gives an outcome that a user would tell from the run's own. */
typedef struct DecidingRace {
    Race race;
    RunResult *other;
    bool changes[METRIC_COUNT]; /* the figures that differ enough to be told */
} DecidingRace;

typedef struct RaceFindings {
    GArray *deciding; /* of DecidingRace, in the order of time; at most one of a kind */
    int unplayed;     /* races that were noted, and that the bound on the work left out */
} RaceFindings;
