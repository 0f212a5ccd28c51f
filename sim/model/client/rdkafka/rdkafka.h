/* The inside of librdkafka. Its main thread (thread.c) keeps the membership and commits, and its broker
 * threads fetch into one queue (queue.c). The application (driver.c) only takes records from that queue, and
 * runs the rebalance callback if it has one. Comments name the functions of rdkafka_cgrp.c without their
 * prefix. */
#pragma once

#include "model/client/internal.h"

/* The join state. */
typedef enum Stage {
    STAGE_OUTSIDE,
    STAGE_JOINING,
    STAGE_LEADING, /* the leader waits for metadata */
    STAGE_SYNCING,
    STAGE_ASSIGN_CALL, /* these two wait for the application's callback */
    STAGE_REVOKE_CALL,
    STAGE_RELEASING, /* until no commit is under way */
    STAGE_STEADY,
} Stage;

/* What differs between the classic protocol and the consumer protocol. */
typedef struct RdkafkaRules {
    void (*serve)(Client *client); /* at each waking of the main thread */
    Micros (*next_duty)(const Client *client);
    void (*received)(Client *client, Exchange *exchange);
    void (*metadata_updated)(Client *client);
    void (*start_over)(Client *client); /* it has just come to STAGE_OUTSIDE */
    void (*poll_timed_out)(Client *client);
    void (*leave)(Client *client);
    bool (*commit_rejected)(Client *client, KafkaError error, bool by_application); /* true: try it again */
    bool rejoins_after_revoking;
} RdkafkaRules;

extern const RdkafkaRules RDKAFKA_CLASSIC_RULES;
extern const RdkafkaRules RDKAFKA_KIP848_RULES;

typedef struct Handover {
    Stage stage;
    bool incremental;
    bool has_share; /* even an empty one */
    bool lost;
    PartitionList *in_call; /* what the callback is about */
    bool call_begun;
    PartitionList *then_assign;
    bool then_rejoin;
    bool then_leave;
} Handover;

typedef struct Standing {
    bool heartbeat_in_flight;
    Micros heartbeat_due;
    bool leave_in_flight;
    bool poll_overdue; /* from a poll timeout until it is on its way back */
    /* the classic protocol */
    bool awaiting_reply; /* to JoinGroup or SyncGroup */
    bool got_id;         /* so the next JoinGroup is the second step of one join */
    Micros join_tried_at;
    Micros next_join_at;
    Micros session_ends;
    int known_partitions;
    bool topics_changed;
    /* the consumer protocol */
    Micros heartbeat_interval;
    Backoff heartbeat_backoff;
    bool must_start_over;
    bool starting_over;
    bool ack_sent;
} Standing;

/* The way to the coordinator. */
typedef struct Route {
    int broker;
    Micros up_at; /* when the connection is made */
    Micros asked_at;
    int brokers_tried;
    Backoff reconnect;
} Route;

typedef struct Outbox {
    GQueue waiting; /* of Commit; for the coordinator, or to be tried again */
    GQueue sent;
    uint64_t serial;
    bool awaited;
    Micros auto_due;
} Outbox;

/* Fetched records, in order of receipt. */
typedef struct RecordQueue {
    GArray *runs; /* of Run, from `head` on */
    guint head;
    int64_t records;
    int64_t bytes;
    int64_t
        gathered; /* of those records, the ones that a waiting poll has already taken off the real queue */
    int64_t gathered_bytes;
    Timer fetching;
    GArray *ranges; /* of the batch, which outlives the holdings that it came from */
    Batch batch;
} RecordQueue;

struct Rdkafka {
    const RdkafkaRules *rules;
    Timer thread;
    Micros created_at;
    Micros watched_since; /* the poll timer's checks count from here; NEVER while they are stopped */
    Micros last_poll;
    bool waits_for_deadline;
    Micros refresh_due;
    bool refreshing;
    Handover handover;
    Standing standing;
    Route route;
    Outbox outbox;
    RecordQueue queue;
};

/* Has the application's blocked call look again. */
static inline void rdkafka_wake_application(Client *client)
{
    if (client->call != CALL_NONE && !client->in_callback)
        timer_set_by(client->world->engine, &client->wake, client_now(client));
}

/* thread.c */
void thread_run(void *owner);
void thread_wake(Client *client);
bool thread_poll_is_overdue(const Client *client);

/* The first waking from `time` on that no message brings about. */
Micros thread_next_tick(const Client *client, Micros time);

/* route.c */
void route_serve(Client *client);
Micros route_next_duty(const Client *client);
void route_lost(Client *client, KafkaError why);
void route_searched(Client *client, const Reply *reply);

/* Moves `backoff` past the attempts to connect that have failed by now. */
void route_reconnect_later(Client *client, Backoff *backoff);

static inline bool route_is_up(const Client *client)
{
    return client->directory.coordinator != NULL && client_now(client) >= client->rdkafka->route.up_at;
}

/* handover.c */
bool handover_is_under_way(const Client *client);
void handover_set_stage(Client *client, Stage stage);
void handover_take(Client *client, const PartitionList *assignment);
void handover_rejoin(Client *client, JoinReason reason);
void handover_revoke_all(Client *client, bool lost, JoinReason reason);
void handover_lose_all(Client *client, JoinReason reason); /* unless a rebalance is under way */
void handover_close(Client *client);
void handover_serve(Client *client);

/* In the application's thread. False while the callback runs. */
bool handover_call_back(Client *client);

/* Nothing is left to commit or to look up (rd_kafka_assignment_serve). */
static inline bool handover_is_settled(const Client *client)
{
    const Outbox *outbox = &client->rdkafka->outbox;
    return outbox->waiting.length + outbox->sent.length == 0 && client->fetcher.unpositioned == 0;
}

/* classic.c: forgets the generation for ILLEGAL_GENERATION, and otherwise the id. */
void standing_drop_identity(Client *client, KafkaError why);

/* join.c */
void join_try(Client *client);
void join_assign(Client *client);
void join_received(Client *client, Exchange *exchange);

/* outbox.c */
void outbox_store_offsets(Client *client);
void outbox_commit_for_application(Client *client, PartitionOffset only, bool awaited);
void outbox_commit_revoked(Client *client, const PartitionList *partitions);
void outbox_received(Client *client, const Exchange *exchange);
void outbox_serve(Client *client);
Micros outbox_next_duty(const Client *client);
void outbox_clear(Client *client);

/* queue.c */
void queue_init(Client *client);
void queue_clear(Client *client);
void queue_fetch_soon(Client *client);

/* Of the partitions listed, or of all if that is NULL. Fetches of them that are in flight come to nothing. */
void queue_purge(Client *client, const PartitionList *partitions);

/* A poll that waits to fill its batch has all the records so far in hand, so they do not fill the queue. */
void queue_gather(Client *client);
const Batch *queue_take_batch(Client *client);
void queue_give_back(Client *client, int64_t offset);
