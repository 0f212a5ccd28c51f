/* A situation is one thing that a review plays: the service at some size and some traffic, with or without an
 * event. Several conditions come down to the same situation, as "one down" of 9 pods is "steady" of 8. */
#pragma once

#include "study/capacity/service.h"

typedef enum SituationKind {
    SITUATION_SETTLED,
    SITUATION_BUSY, /* it is settled too, and has one target more */
    SITUATION_DEPLOY,
    SITUATION_CRASH,
    SITUATION_DRAIN,
    SITUATION_AS_WRITTEN, /* with the scenario's own traffic and events, at a fixed size */
    SITUATION_AUTOSCALED, /* just as the user wrote it */
} SituationKind;

enum { NO_LOSER = -1, TODAYS_TRAFFIC = 100 };

typedef struct Situation {
    SituationKind kind;
    int pods;    /* in each sized entry */
    int loser;   /* the number of the entry that has the crash or, if settled, a pod fewer; or NO_LOSER */
    int traffic; /* in percent of the scenario's */
} Situation;

/* A situation that is ready to be played. */
typedef struct Staging {
    const SizedService *service;
    Situation situation;
    Variant *variant; /* it may be refused; a crash is added to it for each run */
    Variant *empty;   /* only for a crash: what situation_empty gives */
} Staging;

/* An event gets `stretch` times the usual time. */
Staging staging_new(const SizedService *service, Situation situation, int stretch);
void staging_clear(Staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staging, staging_clear)

/* Returns what the run with that seed plays. An event comes at another point between two heartbeats in each
 * run, and a crash hits the pod that has the most work with that seed. */
Variant *staging_variant(const Staging *staging, uint64_t seed);

/* Returns the group of that size as it forms without any traffic, for study/capacity/busiest.h. */
Variant *situation_empty(const SizedService *service, int pods, int loser);
