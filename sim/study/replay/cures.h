/* Plays the changes that are usually tried against an incident's cause, on each reading of its replay that
 * matches the logs. That includes some which are commonly tried in vain. The changes are made as `check` and
 * `tune` make them. */
#pragma once

#include "scenario/override/override.h"
#include "study/replay/replay.h"

typedef enum CureKind {
    CURE_OWN_ID,
    CURE_UPGRADE,
    CURE_PLAIN_ASSIGNOR,
    CURE_LONGER_POLL,
    CURE_SMALLER_BATCH,
    CURE_PAUSED_RETRY,
    CURE_AWAITING,
    CURE_WORKER,
    CURE_LONGER_SESSION,
    CURE_SHORTER_SESSION,
    CURE_STATIC_IDS,
    CURE_COOPERATIVE,
    CURE_CONSUMER_PROTOCOL,
    CURE_KIND_COUNT,
} CureKind;

typedef enum CureEffect {
    CURE_UNTRIED, /* that reading does not match the logs, or cannot be played with the change */
    CURE_WORSENS,
    CURE_DOES_NOTHING,
    CURE_TRADES, /* one figure falls, and another rises */
    CURE_LESSENS,
    CURE_PREVENTS, /* nobody loses their place in any run */
} CureEffect;

/* The means of a few runs. */
typedef struct IncidentToll {
    double harms; /* lost places, fatal errors and partitions with two owners */
    double rebalances;
    double idle_s;
    double wait_s; /* the longest of any record, finished or not */
} IncidentToll;

typedef struct IncidentCure {
    CureKind kind;
    Overrides *edits;
    GPtrArray *needs;                  /* sentences on what else it takes */
    CureEffect effects[WAY_COUNT + 1]; /* by reading */
    IncidentToll tolls[WAY_COUNT + 1];
} IncidentCure;

typedef struct CureTrials {
    GArray *cures; /* of IncidentCure; there are none unless the first reading matches */
    int runs;      /* of each */
    IncidentToll before[WAY_COUNT + 1];
    Micros longest_absence; /* of those that end in the logs; 0 if none does */
    int unended; /* absences that may have lasted any time, so that no timeout is sure to outlast them */
    bool is_cut_short; /* some changes were left out, since the runs take too long */
} CureTrials;

CureTrials *cures_try(const IncidentReplay *replay, const Runner *runner);
void cure_trials_free(CureTrials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CureTrials, cure_trials_free)

static inline bool reading_matches(const ReplayReading *reading)
{
    return reading->match.grade >= MATCH_ROUGH;
}
