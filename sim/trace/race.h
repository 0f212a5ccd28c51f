/* A race is two things that come so close together in a run that real timing could put them in the other
 * order. The model notes them (model/race_watch.h), and each says how to play it the other way. */
#pragma once

#include "engine/micros.h"
#include "kafka/protocol.h"

/* Two things race if they are no further apart than this. */
#define RACE_MARGIN (20 * MILLISECOND)

/* The first three are against a limit whose passing gets a member expelled. The likeliest to matter come
 * first. */
typedef enum RaceKind {
    RACE_POLL_INTERVAL,     /* a poll, and the end of max.poll.interval.ms */
    RACE_SESSION,           /* a request that renews a session, and the session's end */
    RACE_REBALANCE_TIMEOUT, /* a member's part in a rebalance, and the end of the time for that */
    RACE_INITIAL_DELAY,     /* a join, and the end of the initial delay */
    RACE_COMMIT,            /* a commit, and a new generation */
    RACE_HEARTBEAT,         /* a heartbeat, and the start of a rebalance */
    RACE_KIND_COUNT,
} RaceKind;

typedef enum NudgeKind {
    NUDGE_REQUESTS_OF_ONE,    /* those of `consumer` wait at the coordinator */
    NUDGE_REQUESTS_OF_OTHERS, /* those of all but `consumer` do */
    NUDGE_DEADLINES,          /* the coordinator's timers wait */
    NUDGE_POLL_INTERVAL,
} NudgeKind;

/* A small change to a run, which reverses one race. */
typedef struct Nudge {
    NudgeKind kind;
    int consumer;
    Api api;
    Micros from; /* what comes from then on waits until `until` */
    Micros until;
    const struct ClientSettings
        *settings; /* the scenario's own, whose poll interval becomes `poll_interval` */
    Micros poll_interval;
} Nudge;

typedef struct Race {
    RaceKind kind;
    Micros at; /* of what the request or the poll raced against */
    int group;
    int consumer;
    Api api;          /* API_NONE for a poll */
    bool is_won;      /* the request or the poll came first */
    Micros margin;    /* by how much it won or lost */
    bool has_escaped; /* the poll won only as its client had not looked yet, and was late by the margin */
    Nudge nudge;
} Race;

static inline bool race_may_expel(RaceKind kind)
{
    return kind <= RACE_REBALANCE_TIMEOUT;
}
