/* The inside of librdkafka's driver.
 *
 * Its main thread keeps the membership and commits, whatever the application is doing (thread.c). Its broker
 * threads fetch into one queue (queue.c). The application's calls only take records from that queue, wait for
 * the main thread, and run the rebalance callback if there is one (driver.c). Comments name the functions of
 * rdkafka_cgrp.c without their prefix. */
#pragma once

#include "model/client/driver.h"
#include "model/client/rdkafka/family.h"
#include "model/client/rdkafka/run_list.h"

/* Where the member is in a rebalance. The stages are in the order in which it passes them. */
typedef enum Stage {
    STAGE_OUTSIDE,
    STAGE_JOINING,
    STAGE_LEADING, /* the leader waits for metadata */
    STAGE_SYNCING,
    STAGE_ASSIGN_CALL, /* these two wait for the application's callback */
    STAGE_REVOKE_CALL,
    STAGE_RELEASING, /* it has revoked, and waits until no commit is under way */
    STAGE_STEADY,
} Stage;

/* What differs between the classic protocol and the consumer protocol. */
typedef struct RdkafkaRules {
    void (*serve)(Client *client); /* at each waking of the main thread */
    Micros (*next_duty)(const Client *client);
    void (*send_heartbeat)(Client *client);
    void (*received)(Client *client, Exchange *exchange);
    void (*metadata_updated)(Client *client);
    void (*start_over)(Client *client); /* it has just come to STAGE_OUTSIDE */
    void (*poll_timed_out)(Client *client);
    void (*leave)(Client *client);
    bool (*commit_rejected)(Client *client, KafkaError error,
                            bool by_application); /* returns whether to try again */
    bool rejoins_after_revoking;
} RdkafkaRules;

extern const RdkafkaRules RDKAFKA_CLASSIC_RULES;
extern const RdkafkaRules RDKAFKA_KIP848_RULES;

/* The change of partitions that is under way. */
typedef struct Handover {
    Stage stage;
    bool incremental;       /* it revokes only what moves, and is not eager */
    bool has_share;         /* it has been given an assignment, if only an empty one */
    bool lost;              /* the partitions in the callback are lost, and not revoked */
    PartitionList *in_call; /* what the awaited callback is about; NULL if none is awaited */
    bool call_begun;
    /* These three say what follows once the revocation is committed. */
    PartitionList *then_assign;
    bool then_rejoin;
    bool then_leave;
} Handover;

/* What the member has asked of its coordinator, and when it next must. */
typedef struct MemberStatus {
    bool heartbeat_in_flight;
    Micros heartbeat_due;
    bool leave_in_flight;
    bool poll_overdue; /* from a poll timeout until it is on its way back */
    /* These are of the classic protocol. */
    bool awaiting_reply; /* to JoinGroup or SyncGroup */
    bool got_id;         /* the next JoinGroup is the second step of one join */
    Micros join_tried_at;
    Micros next_join_at;
    Micros session_ends;
    int known_partitions;
    bool topics_changed;
    /* These are of the consumer protocol. */
    Micros heartbeat_interval;
    Backoff heartbeat_backoff;
    bool must_start_over;
    bool starting_over;
    bool ack_sent;
} MemberStatus;

/* The way to the coordinator. */
typedef struct Route {
    int broker;
    Micros up_at; /* when the connection is made */
    Micros asked_at;
    int brokers_tried;
    Backoff reconnect;
} Route;

/* Every commit that has not ended is in one of the two queues. */
typedef struct Outbox {
    GQueue waiting; /* these wait for the coordinator, or to be tried again */
    GQueue sent;
    uint64_t serial;
    bool awaited; /* the application is blocked on one of them */
    Micros auto_due;
} Outbox;

/* Fetched records, in order of receipt. */
typedef struct RecordQueue {
    RunList runs;
    int64_t records;
    int64_t bytes;
    /* A waiting poll has already taken this many of them off the real queue. */
    int64_t gathered;
    int64_t gathered_bytes;
    Timer fetching;
    Micros held_until; /* fast-forward puts off all fetches until then, so that each brings longer runs */
    Micros next_hold;  /* when it next asks whether it may */
    GArray *ranges;    /* of the batch, which outlives the holdings that it came from */
    Batch batch;
} RecordQueue;

typedef struct RdkafkaHolding {
    Holding holding;
    int64_t stored;    /* what its next commit will be of, or NO_OFFSET */
    int64_t committed; /* as far as the client knows; at first it is the position */
} RdkafkaHolding;

typedef struct Rdkafka {
    Client client;
    RdkafkaBehaviour behaviour;
    const RdkafkaRules *rules;
    Timer thread;
    Micros awaited;       /* what that timer is set for, before any jitter */
    Micros created_at;    /* the housekeeping ticks count from here */
    Micros watched_since; /* the poll timer's checks count from here; NEVER while they are stopped */
    Micros last_poll;
    bool waits_for_deadline; /* the poll has a reason to return at its timeout */
    bool close_begun;
    Micros refresh_due;
    bool refreshing; /* the periodic refresh of metadata is in flight */
    Handover handover;
    MemberStatus status;
    Route route;
    Outbox outbox;
    RecordQueue queue;
} Rdkafka;

static inline Rdkafka *rdkafka_of(const Client *client)
{
    return (Rdkafka *)client;
}

/* Has the application's blocked call look again. */
static inline void rdkafka_wake_application(Client *client)
{
    if (client->call != CALL_NONE && !client->in_callback)
        timer_set_by(client->world->engine, &client->wake, client_now(client));
}

/* thread.c */

#define HOUSEKEEPING_PERIOD SECOND

/* Sees to every duty of the main thread that is due, and sets its timer for the next. `owner` is the client.
 */
void thread_run(void *owner);

/* Has the thread run at this instant, after whatever is running now. */
void thread_wake(Client *client);
bool thread_poll_is_overdue(const Client *client);

/* The first waking from `time` on that no message brings about. */
Micros thread_next_tick(const Client *client, Micros time);

/* The first of its ticks from `time` on, which may be in the past. */
Micros thread_tick_from(const Client *client, Micros time);

/* Whether `time` is a tick, and so is every `period` after it. */
bool thread_keeps_step(const Client *client, Micros time, Micros period);

/* Sets the thread's timer for its next duty. */
void thread_schedule(Client *client);

/* resting.c */

/* The main thread has seen to its duties. Returns whether a rest has begun, which sets the timers again when
 * it ends. */
bool resting_try_in_thread(Client *client);

/* route.c */

/* Looks for the coordinator if it is unknown. */
void route_serve(Client *client);
Micros route_next_duty(const Client *client);
void route_lost(Client *client, KafkaError why);
void route_searched(Client *client, const Reply *reply);

/* Moves `backoff` past the attempts to connect that have failed by now. */
void route_reconnect_later(Client *client, Backoff *backoff);

static inline bool route_is_up(const Client *client)
{
    return client->directory.coordinator != NULL && client_now(client) >= rdkafka_of(client)->route.up_at;
}

/* handover.c */

bool handover_is_under_way(const Client *client);
void handover_set_stage(Client *client, Stage stage);

/* Begins the change to `assignment`, as the coordinator sent it. */
void handover_take(Client *client, const PartitionList *assignment);

/* Goes back to STAGE_OUTSIDE with the partitions that it has, to join from there. */
void handover_rejoin(Client *client, JoinReason reason);

/* Revokes or loses every partition, and then joins again. */
void handover_revoke_all(Client *client, bool lost, JoinReason reason);

/* Loses every partition, unless a rebalance is under way or the client is closing. */
void handover_lose_all(Client *client, JoinReason reason);
void handover_close(Client *client);

/* Takes the step that waited for the commits of a revocation, if they have ended. */
void handover_serve(Client *client);

/* Runs the awaited callbacks inside the application's call. It returns false while one of them takes time. */
bool handover_call_back(Client *client);

/* Whether nothing is left to commit or to look up (rd_kafka_assignment_serve). */
static inline bool handover_is_settled(const Client *client)
{
    const Outbox *outbox = &rdkafka_of(client)->outbox;
    return outbox->waiting.length + outbox->sent.length == 0 && client->fetcher.unpositioned == 0;
}

/* classic.c */

/* Forgets the generation after ILLEGAL_GENERATION, and the member id after any other error. */
void status_drop_identity(Client *client, KafkaError why);

/* join.c */

void join_try(Client *client);

/* The leader has the metadata that it waited for, so it assigns and sends SyncGroup. */
void join_assign(Client *client);
void join_received(Client *client, Exchange *exchange);

/* outbox.c */

/* These two are the driver's `holding_added` and `holding_positioned`. */
void outbox_add_holding(Holding *holding);
void outbox_position_holding(Holding *holding);

/* Stores the offsets of what polls have handed over, up to the application's ceilings. */
void outbox_store_offsets(Client *client);

/* `only` has the offset NO_OFFSET in a commit of all partitions. */
void outbox_commit_for_application(Client *client, OffsetList offsets, bool awaited);

/* This is the driver's `send_commits`. */
void outbox_send_bulk(Client *client, Exchange *commits);

/* Commits the stored offsets of partitions that it still holds, if it commits automatically. */
void outbox_commit_revoked(Client *client, const PartitionList *partitions);
void outbox_received(Client *client, const Exchange *exchange);

/* Sends or fails the waiting commits that are due, and commits by the clock. */
void outbox_serve(Client *client);
void outbox_commit_by_clock(Client *client);
Micros outbox_next_duty(const Client *client);
void outbox_clear(Client *client);

/* queue.c */

void queue_init(Client *client);
void queue_clear(Client *client);
void queue_fetch_soon(Client *client);

/* Drops the queued records of `partitions`, or of all if that is NULL. Their fetches in flight come to
 * nothing. */
void queue_purge(Client *client, const PartitionList *partitions);

/* A poll that waits to fill its batch has all the records so far in hand, so they do not fill the queue. */
void queue_gather(Client *client);

/* The queue must not be empty. The positions advance now, before any work. */
const Batch *queue_take_batch(Client *client);

/* Takes back the records of the last batch from `offset` on. */
void queue_give_back(Client *client, int64_t offset);
