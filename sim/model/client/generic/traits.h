/* What sets one library apart from the others that share the generic driver (generic.h).
 *
 * Five axes decide how a library fares in a rebalance: when it heartbeats, what its rejoin waits for, how
 * many handlers it runs, when a record may be committed, and what sets a commit off. The handlers and the
 * occasions of automatic commits also shape the application's loop, so the ConsumerSpec has those:
 * `handlers`, `handler_blocks` and `auto_commit_time`. The rest is here, followed by the smaller differences.
 * A zero is the commonest choice. */
#pragma once

#include "scenario/consumer_spec.h"

typedef enum HeartbeatTime {
    HEARTBEATS_ON_TIMER,        /* whatever the handler does, unless it blocks the event loop */
    HEARTBEATS_BETWEEN_RECORDS, /* one that is due goes out after a record, or after a fetch that was empty */
} HeartbeatTime;

typedef enum RejoinWait {
    REJOINS_AT_ONCE,        /* partitions move while their records are being processed */
    REJOINS_AFTER_HANDLERS, /* of the partitions that it gives up */
    REJOINS_BETWEEN_POLLS,  /* once the application has finished its batch */
    REJOINS_INSIDE_POLL,    /* only a poll joins or commits, and it returns nothing until the join is over */
} RejoinWait;

typedef enum Committable {
    COMMITTABLE_AT_HANDOVER,
    COMMITTABLE_AT_NEXT_POLL,
    COMMITTABLE_WHEN_FINISHED,
} Committable;

/* When a partition is fetched again. */
typedef enum Refetch {
    REFETCH_DRAINED_BROKER,  /* once none of its broker's records is buffered, or after `drain_patience` */
    REFETCH_IN_DRAINED_POLL, /* inside a poll, once nothing at all is buffered */
    REFETCH_AFTER_WORK,      /* once all its broker's records are finished */
    REFETCH_INTO_CHANNELS,   /* once its broker's records fit their partitions' channels */
    REFETCH_INTO_QUEUE,      /* once its own records fit the shared queue */
} Refetch;

/* When a member that a heartbeat has found to be unknown gives up its id. */
typedef enum IdLoss { ID_LOST_AT_REFUSED_JOIN, ID_LOST_BEFORE_JOIN, ID_LOST_AT_ONCE } IdLoss;

/* What the application's commit does while the member is joining. */
typedef enum JoinCommit {
    JOIN_COMMIT_WAITS,
    JOIN_COMMIT_WAITS_FOR_GENERATION, /* from the end of the last one, and then goes out whoever the owner is
                                       */
    JOIN_COMMIT_IS_SENT,              /* behind the JoinGroup, and so with the generation before */
    JOIN_COMMIT_FAILS,
} JoinCommit;

/* Who rejoins for new partitions. */
typedef enum Watcher {
    WATCHER_LEADER,
    WATCHER_LEADER_BY_TICKS, /* it refreshes on one timer, and compares on another */
    WATCHER_ANY,
    WATCHER_ANY_BY_TICKS, /* it asks afresh at each tick, if it has been told to watch at all */
} Watcher;

typedef struct HeartbeatTraits {
    Micros timeout;
    Micros first_after;         /* from the assignment */
    Micros first_after_coop;    /* in its place after a cooperative join, or 0 */
    bool keeps_beat;            /* a ticker sends them, so a late one does not delay the next */
    bool counts_from_reply;     /* the interval does, and not from the request */
    bool times_poll_check;      /* it looks for a poll timeout only when one is due and can be sent */
    bool stops_with_generation; /* it sends none while it winds a generation down */
    bool silent_in_assigned;    /* it sends none during that callback */
    bool silent_in_revoked;
    /* How long it tries to reach a coordinator before it gives its partitions up. It may be NEVER. */
    Micros patience;
    bool impatience_is_loss;   /* they then count as lost */
    bool ignores_fencing;      /* it reads on, unless a commit that nobody waits for is fenced */
    bool rejoins_at_any_error; /* it looks for a coordinator only in order to join */
    bool retries_same_broker;  /* if that is gone, `retries` times, and then restarts (retrier.c) */
    int64_t retries;
    bool dies_at_poll_timeout; /* its thread does, and the poll that has joined again throws the cause */
    bool search_renews_poll;   /* finding a coordinator starts the poll interval afresh */
    /* One that is refused after a session's silence drops the coordinator, under a rejoin that has begun. */
    bool lapse_fails_join;
} HeartbeatTraits;

typedef struct JoinTraits {
    Micros timeout;
    Micros backoff; /* after a failure; it doubles up to `backoff_max` */
    Micros backoff_max;
    int round_trips_before;        /* that it makes between a release and the join */
    bool search_is_among_them;     /* it is played if the coordinator has been lost, and else only counted */
    bool backs_off_when_overtaken; /* by the next rebalance */
    bool backs_off_as_stranger;    /* after a join or sync that was refused for its id or generation */
    bool backs_off_after_loss;
    bool starts_over_after_error; /* after any failure but being overtaken it leaves, and drops its id */
    IdLoss id_loss;
    bool illegal_generation_drops_id;
    bool joins_once_for_each_assignor; /* each time with a longer list */
    bool follows_vote;            /* the group's assignor decides if it cooperates, and not its own list */
    bool assigns_from_cache;      /* as leader it asks for metadata only if it lacks a topic */
    bool names_generation;        /* an eager subscription has it too */
    bool claims_lack_generation;  /* under the cooperative assignor */
    bool generation_in_user_data; /* alone, since its subscription is older than KIP-792 */
    bool memory_lacks_generation; /* under the eager sticky assignor */
    bool claims_last_assignment;  /* even if it has lost it since */
    bool alone_names_instance;    /* heartbeats and commits do not, so they are never fenced */
    bool awaits_matching_topic;
    bool matches_pattern_once;
    Watcher watcher;
} JoinTraits;

/* These say how it gives partitions up. */
typedef struct ReleaseTraits {
    bool disowns_at_once; /* it has no callback, and counts its partitions as gone before it drains */
    bool closes_without_callback;
    bool awaits_fetches;    /* those in flight */
    bool drains_each_batch; /* one more record of each partition that waits for a handler is processed */
    bool delivers_queued;   /* what is queued is handed over until the next assignment */
    bool commits_first;     /* before the callback, and not after it */
    bool commits_when_lost; /* for the coordinator to refuse */
    bool commits_to_rejoin; /* also before a cooperative join, in which it gives nothing up */
    bool keeps_positions;   /* a commit names them until the next assignment */
    bool regains_positions; /* a partition that comes back goes on from there */
    bool reads_in_assigned; /* new partitions do not wait for that callback */
} ReleaseTraits;

typedef struct CommitTraits {
    JoinCommit in_join;
    bool names_idle_partitions;  /* and not only those that have got further */
    bool clock_restarts;         /* with each assignment */
    bool clock_restarts_in_coop; /* even with one through which it has kept partitions */
    bool clock_keeps_beat;       /* it is a ticker, so a late commit does not delay the next */
    bool refusal_rejoins;        /* a refusal of its id or generation counts as a heartbeat's does */
    int attempts;                /* that the application's commit gets, whatever the error; 0 stands for 1 */
    int last_attempts;           /* the same for the commit of partitions that it gives up */
    Micros backoff;              /* between attempts */
    bool backoff_is_squared;     /* times the square of the number of failures */
    Micros patience;             /* it also tries this long after errors that may pass; it may be NEVER */
    int64_t threshold;           /* finished records that bring an automatic commit forward, or 0 */
} CommitTraits;

typedef struct FetchTraits {
    Refetch refetch;
    int64_t capacity;       /* of a channel or of the queue, in records */
    Micros drain_patience;  /* how long one partition can hold up its broker's next fetch; it may be NEVER */
    Micros first_after;     /* from the look-up of a position */
    int round_trips_before; /* that also come between that and the first fetch */
    bool looks_up_one_by_one; /* and so takes a round trip for each partition */
    Micros backoff;           /* after an error; with 0 it is that of retry.backoff.ms */
    bool restarts_for_new_partitions;
    bool shares_connection; /* with the requests of the group, which then wait behind a parked fetch */
    bool rejoins_for_moved_leader;
} FetchTraits;

typedef struct Traits {
    HeartbeatTime heartbeats;
    RejoinWait rejoin;
    Committable committable;
    HeartbeatTraits heartbeat;
    JoinTraits join;
    ReleaseTraits release;
    CommitTraits commit;
    FetchTraits fetch;
} Traits;
