/* The inside of a client. Its driver is the Java client's (java.c) or librdkafka's (rdkafka/); the two share
 * the directory, the holdings and their fetches, the leader's assignment, and coasting. In Java the
 * application thread is in poll_loop.c and java.c, the heartbeat thread in heartbeat.c, and replies wait in
 * an inbox until one of the two reads the network. */
#pragma once

#include "model/client/coast.h"
#include "model/client/fetcher.h"

typedef enum Call { CALL_NONE, CALL_POLL, CALL_COMMIT, CALL_CLOSE } Call;

/* How far a step of a blocking call got. */
typedef enum Progress {
    PROGRESS_DONE,
    PROGRESS_PENDING, /* it goes on later, and meanwhile poll may return records */
    PROGRESS_BLOCKED, /* it goes on later, and takes up the rest of this poll */
} Progress;

typedef struct Directory {
    Connection *bootstrap; /* to any broker, for Metadata and FindCoordinator */
    int bootstrap_broker;
    Connection *coordinator; /* NULL while it is unknown */
    bool finding;
    Backoff find_backoff;
    Leadership *leadership; /* NULL before the first metadata */
    Micros topics_as_of;
    bool metadata_in_flight;
    Backoff metadata_backoff;
    Timer metadata_timer;
} Directory;

typedef enum MemberState { MEMBER_UNJOINED, MEMBER_JOINING, MEMBER_SYNCING, MEMBER_STABLE } MemberState;

/* Where the application thread is in a rebalance. */
typedef enum JoinStep {
    STEP_IDLE,
    STEP_COMMITTING,
    STEP_AWAITING, /* the JoinGroup and SyncGroup replies */
    STEP_FAILED,
    STEP_SYNCED,
    STEP_REVOKING_MOVED,
} JoinStep;

typedef struct Membership {
    MemberState state;
    Identity identity;
    bool rejoin_needed;
    JoinReason reason;
    bool prepared;
    JoinStep step;
    KafkaError failure;
    Micros retry_at;
    Assignor assignor;
    PartitionList *assignment; /* from the SyncGroup reply, until it is applied */
    GArray *roster;            /* the leader's, until its metadata is fresh */
    bool skip_assignment;
    PartitionList *watched_topics; /* the leader's: those of the whole group */
    int watched_partitions;
    PartitionList *sticky_memory; /* survives an expulsion, which is KAFKA-7026 */
    int sticky_generation;
    int cooperative_generation;
    /* the consumer protocol */
    PartitionList *reconciling;
    PartitionList *acknowledged;
    uint64_t resets;
} Membership;

typedef struct Heartbeats {
    Timer thread;
    Micros interval; /* the broker's, under the consumer protocol */
    Micros tick_anchor;
    Micros due;
    Micros session_lapses_at;
    Micros last_poll;
    bool poll_timer_held; /* by a poll that is waiting, and so resets it again and again */
    int in_flight;
    Backoff backoff;
} Heartbeats;

typedef struct Commits {
    Micros auto_due;
    ExchangeQueue async_waiting; /* for the coordinator to be found */
    bool awaiting;               /* a commit that the application thread waits for */
    PartitionOffset only;        /* what it is of; NO_OFFSET for all the positions */
    bool in_flight;
    bool sent;
    uint64_t serial;
    Micros deadline;
    Backoff backoff;
    bool deferred;
    DeferredCommitter committer;
} Commits;

typedef struct Coast {
    Micros began;
    Micros wait;
    PollDelay poll_delay;
    PartitionList *partitions;
    bool has_committed;
} Coast;

/* What differs between the client families. */
typedef struct Driver {
    void (*start)(Client *client);
    void (*clear)(Client *client);
    void (*receive)(void *client, Exchange *exchange);        /* from the network, into the inbox */
    void (*handle_reply)(Client *client, Exchange *exchange); /* of the coordinator, from the inbox */
    void (*metadata_updated)(Client *client);
    void (*coordinator_searched)(Client *client, const Reply *reply);
    void (*coordinator_lost)(Client *client, KafkaError why);

    void (*begin_commit)(Client *client, PartitionOffset only); /* NO_OFFSET: of all partitions */
    void (*commit_async)(Client *client);
    void (*begin_close)(Client *client);
    void (*continue_call)(Client *client);
    void (*stir)(Client *client); /* what it waits for may have changed */
    void (*note_pause)(Client *client);
    void (*pause_fetching)(Client *client, bool paused);

    void (*give_back)(Client *client, int64_t offset); /* only of one that calls the listener's catch_up */
    bool (*can_coast)(const Client *client);
    Micros (*quiet_until)(const Client *client);
    void (*coasting_changed)(Client *client);
} Driver;

extern const Driver JAVA_DRIVER;
extern const Driver RDKAFKA_DRIVER;

typedef struct Rdkafka Rdkafka;

/* What differs, in Java, between the classic protocol and the consumer protocol. */
typedef struct Protocol {
    TimerFunction run_thread; /* the one that sends heartbeats */
    void (*schedule_thread)(Client *client);
    void (*heartbeat_received)(Client *client, Exchange *exchange);
    Progress (*see_to_group)(Client *client); /* in each pass of a poll */
    void (*leave)(Client *client);
    /* Acts on an error that no retry can mend, and returns the exception that the application sees. */
    KafkaError (*commit_rejected)(Client *client, const Exchange *exchange);
} Protocol;

extern const Protocol CLASSIC_PROTOCOL;
extern const Protocol MODERN_PROTOCOL;

typedef enum CloseStep { CLOSE_COMMITTING, CLOSE_REVOKING, CLOSE_LEAVING } CloseStep;

struct Client {
    World *world;
    Cluster *cluster;
    Link *link;
    const ConsumerSpec *spec;
    const ClientSettings *settings;
    const ClientBehaviour *behaviour;
    const Driver *driver;
    const Protocol *protocol; /* Java's */
    Rdkafka *rdkafka;         /* librdkafka's own state */
    ClientListener listener;
    int consumer;
    int group;
    const char *client_id;
    RandomStream jitter;
    ClusterWatcher watcher;
    ExchangeQueue inbox;
    KafkaError fatal;

    Call call;
    Timer wake;
    bool in_callback;
    Micros callback_began;
    Micros callback_ends;
    Micros poll_deadline;
    bool return_when_empty;
    bool awaiting_records;
    bool coasting;
    Coast coast;
    CloseStep close_step;
    Micros close_deadline;

    Directory directory;
    Membership membership;
    Heartbeats heartbeats;
    Commits commits;
    Fetcher fetcher;
};

static inline Micros client_now(const Client *client)
{
    return client->world->engine->now;
}

/* client.c */
void client_trace(const Client *client, TraceEvent *event);
void client_trace_error(const Client *client, Api api, KafkaError error);
Peer client_peer(Client *client);
Exchange *client_request(Client *client, Api api);
void client_send(Client *client, Connection *connection, Exchange *exchange, Micros timeout);
void client_read_network(Client *client);
void client_retry_later(Client *client, Backoff *backoff);
void client_prefetch(void *owner);

/* Under the consumer protocol a client makes up its own id, and keeps it for life (KIP-1082). */
MemberId client_make_member_id(const Client *client);

/* calls.c */
void client_resume(void *owner);

/* Calls the rebalance listener. Afterwards `in_callback` says whether it takes time. */
void client_run_callback(Client *client, TraceKind kind, const PartitionList *partitions);

/* java.c */
void client_end_call(Client *client);

/* Lets whichever thread can, read the network and go on. */
void client_stir(Client *client);

/* As client_run_callback; its time counts against max.poll.interval.ms. */
void client_call_back(Client *client, TraceKind kind, const PartitionList *partitions);

/* As coordinator_ensure, and has the blocked call go on when the search can. */
bool client_await_coordinator(Client *client);

/* Has the blocked call go on at `time`, if that is still to come. */
static inline void client_wake_at(Client *client, Micros time)
{
    if (time > client_now(client) && time < NEVER)
        timer_set_by(client->world->engine, &client->wake, time);
}

/* poll_loop.c */
void poll_continue(Client *client);

/* directory.c */
void directory_init(Client *client);
void directory_clear(Client *client);
void directory_connection_reset(void *context, Connection *connection);
void directory_received(Client *client, Exchange *exchange);
void metadata_request(Client *client);
void metadata_request_now(Client *client); /* whatever the back-off */
int metadata_partitions(const Client *client, int topic);

/* Whether it is known; if not, a search is under way or will be at `find_backoff.until`. */
bool coordinator_ensure(Client *client);
void coordinator_forget(Client *client, Api api, KafkaError why);

/* membership.c */
void membership_clear(Client *client);
void membership_request_rejoin(Client *client, JoinReason reason);
void membership_send_join(Client *client);
void membership_send_sync(Client *client, GArray *roster);
void membership_join_received(Client *client, Exchange *exchange);
void membership_sync_received(Client *client, Exchange *exchange);
void membership_fail_join(Client *client, KafkaError error);
void membership_leave(Client *client);
void membership_drop_identity(Client *client, KafkaError why);

/* Whether a reply's error is about the identity that the client still has. */
bool membership_error_applies(const Client *client, const Exchange *exchange);

/* leader.c */
bool leader_assign(const Client *client, GArray *roster); /* false where the assignor fails */
void leader_begin(Client *client);
void leader_assign_if_waiting(Client *client);
void leader_check_metadata(Client *client);

/* rebalance.c */
Progress rebalance_continue(Client *client);

static inline bool rebalance_needs_coordinator(const Client *client)
{
    return client->membership.step != STEP_REVOKING_MOVED && client->membership.step != STEP_FAILED;
}

static inline bool rebalance_is_due(const Client *client)
{
    return client->membership.rejoin_needed || client->membership.step != STEP_IDLE;
}

/* heartbeat.c */
void heartbeat_start(Client *client);
void heartbeat_note_pause(Client *client);
bool heartbeat_is_active(const Client *client);
void heartbeat_note_poll(Client *client);
Micros heartbeat_poll_expires_at(const Client *client);

/* From inside a blocking call: wakes the thread if a heartbeat is due, or stands in for it before 0.10.1. */
void heartbeat_prompt(Client *client);

static inline void heartbeat_schedule(Client *client)
{
    client->protocol->schedule_thread(client);
}

/* commits.c */
Exchange *commit_request(Client *client);
KafkaError commit_react_to_rejection(Client *client, const Exchange *exchange);
void commit_restart_auto_timer(Client *client);
void commit_periodically(Client *client);
void commit_async(Client *client);
void commit_received(Client *client, const Exchange *exchange);
void commit_coordinator_searched(Client *client, bool found);

/* A commit that is retried until `deadline`. Call the second until it returns true. */
void commit_begin(Client *client, Micros deadline);
bool commit_continue(Client *client);

/* coast.c */
Micros coast_draw_poll_delay(Client *client);

/* An auto-commit of the positions, without working them out if that can be put off. */
Exchange *coast_commit_request(Client *client);
