/* The units in which a group's history is told: episodes, and the deploys and scalings that set them off. */
#pragma once

#include "observe/incident.h"

/* How a member came to be out of its group. */
typedef struct Departure {
    TraceCause cause; /* CAUSE_NONE if it is not out */
    bool poll_timeout;
    Micros at;
    Micros timeout; /* NEVER if it is not known */
    Release client; /* that had the poll timeout; all zeros if it is not known */
    Incident root;
    bool failed_as_leader; /* it left because it could not read a member's subscription */
} Departure;

/* A partition that one generation gave to two members, or to two processes that pass for one. */
typedef struct Doubling {
    bool known;
    Micros at;
    int partition;
    int owners[2];
    Assignor assignor;
    Release leader_client; /* all zeros if it is not known */
    bool is_of_one_id;     /* no leader did it: the two have one static id, and take its place in turn */
} Doubling;

typedef enum EpisodeKind {
    EPISODE_REBALANCE,     /* it is unfinished while `joined_at` is NEVER */
    EPISODE_EMPTIED,       /* a join phase that ended with nobody */
    EPISODE_STATIC_RETURN, /* a static member took its place again without a rebalance */
    EPISODE_FAILOVER,
    EPISODE_FATAL,
} EpisodeKind;

/* One thing that happened to a group, with its cause and its cost. */
typedef struct Episode {
    EpisodeKind kind;
    int group;
    int consumer; /* who set it off, or TRACE_NOBODY */
    TraceCause cause;
    JoinReason reason;
    Departure departure; /* of that consumer */
    bool restarted;      /* it is not the consumer's first process */
    KafkaError error;
    Release client;          /* that failed with that error */
    FrameworkKind framework; /* in which it did */
    int broker;
    int new_broker;
    Micros began;
    Micros joined_at;   /* the end of its join phase, or NEVER */
    Micros ended;       /* NEVER if the next one began first, or the run ended */
    Micros rebalancing; /* for how long, whether it ended or not */
    int operation;      /* the one that set it off */
    int generation;
    int members;
    Assignor assignor;
    int leader;
    TraceCause end_cause;   /* of its join phase */
    int awaited;            /* the member that the join phase last waited for, or TRACE_NOBODY */
    Incident awaited_for;   /* what held that member up; for a failover, what befell the broker */
    Release awaited_client; /* all zeros if it is not known */
    Micros awaited_fetch;   /* how long that member waited for its own fetches, if that is worth telling */
    Mishap passed_work;     /* of a member that got its assignment in the midst of it */
    int moved;              /* partitions that changed hands */
    int doubled;            /* partitions given to two members */
    Doubling doubling;      /* the first of them */
    double idle_s;          /* partition-seconds without a running holder */
    double repeats;         /* records processed again, other than by a second owner; 0 without accounts */
} Episode;

/* Whether it counts in the `rebalances` metric. */
static inline bool episode_is_rebalance(const Episode *episode)
{
    return episode->kind == EPISODE_REBALANCE && episode->joined_at != NEVER;
}

/* When what led to it began. What a rebalance waited for is part of that, and may have struck before it. */
static inline Micros episode_caused_at(const Episode *episode)
{
    const Incident *root = &episode->departure.root;
    const Micros left_for = episode->departure.cause != CAUSE_NONE && root->known ? root->at : NEVER;
    const Micros waited_for = episode->awaited_for.known ? episode->awaited_for.at : NEVER;
    return MIN(episode->began, MIN(left_for, waited_for));
}

/* When it ended, or was cut short. */
static inline Micros episode_over_at(const Episode *episode)
{
    return episode->ended != NEVER ? episode->ended
                                   : MAX(episode->began + episode->rebalancing,
                                         episode->joined_at != NEVER ? episode->joined_at : 0);
}

/* A deploy or a change of size, with the sums of the episodes that it set off. */
typedef struct Operation {
    bool is_deploy;
    bool lacks_probe; /* a new pod counts as ready before it has subscribed */
    int entry;
    Micros began;
    Micros rolled_out; /* NEVER if the next deploy or the end of the run came first */
    Micros settled;    /* the end of its last episode */
    int from;          /* pods */
    int to;
    int64_t lag; /* that the autoscaler acted on; negative if it did not make the change */
    int killed;
    int episodes;
    int rebalances;
    Micros rebalancing; /* after the warm-up */
    Episode longest;    /* of those that an incident held up */
    int moved;
    double idle_s;
    double repeats;
} Operation;

/* Machines that went away, or a deploy's halt or its turning back. The members are as in TRACE_DISRUPTION. */
typedef struct Disruption {
    TraceCause cause;
    Micros at;
    int entry; /* TRACE_NOBODY unless all its pods are of one */
    int pods;
    int brokers;
    Micros length;
    Micros evicted_after;
} Disruption;

/* Whether any of it lies after the warm-up. */
static inline bool operation_counts(const Operation *operation, Micros warmup)
{
    return operation->began >= warmup || operation->episodes > 0;
}

/* NEVER for a deploy that was not rolled out. */
static inline Micros operation_end(const Operation *operation)
{
    return MAX(operation->rolled_out, operation->settled);
}
