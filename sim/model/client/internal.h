/* The inside of a client. Its driver is the Java client's (java/) or librdkafka's (rdkafka/); the two share
 * the directory, the holdings and their fetches, the leader's assignment, and skips. */
#pragma once

#include "model/client/fetcher.h"
#include "model/client/skip_driver.h"

typedef enum Call { CALL_NONE, CALL_POLL, CALL_COMMIT, CALL_CLOSE } Call;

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
    int async_waiting_length;
    bool awaiting;        /* a commit that the application thread waits for */
    PartitionOffset only; /* what it is of; NO_OFFSET for all the positions */
    bool in_flight;
    bool sent;
    uint64_t serial;
    Micros deadline;
    Backoff backoff;
} Commits;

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

    const DriverFastForward *fast_forward; /* NULL has every poll played, as with --exact */
} Driver;

extern const Driver JAVA_DRIVER;
extern const Driver RDKAFKA_DRIVER;

typedef struct JavaRules JavaRules;
typedef struct Rdkafka Rdkafka;

typedef enum CloseStep { CLOSE_COMMITTING, CLOSE_REVOKING, CLOSE_LEAVING } CloseStep;

struct Client {
    World *world;
    Cluster *cluster;
    Link *link;
    const ConsumerSpec *spec;
    const ClientSettings *settings;
    const ClientBehaviour *behaviour;
    const Driver *driver;
    const JavaRules *java_rules;
    Rdkafka *rdkafka; /* librdkafka's own state */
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
    ClientSkip skip;
    CloseStep close_step;
    Micros close_deadline;

    Directory directory;
    Membership membership;
    Heartbeats heartbeats; /* Java's, like most of `commits`; they lie here to be prefetched with the rest */
    Commits commits;
    Fetcher fetcher;
};

static inline Micros client_now(const Client *client)
{
    return client->world->engine->now;
}

/* Tells fast-forward that `ended` ceases to hold for this client at this instant. */
static inline void client_interrupt(const Client *client, Assumption ended)
{
    client->listener.interrupt(client->listener.context, ended);
}

/* Whether a fatal error has to end the poll. The driver then leaves it, and calls the listener's `failed`. */
static inline bool client_poll_must_fail(const Client *client)
{
    if (client->fatal == ERROR_NONE)
        return false;
    client_interrupt(client, ASSUMED_IN_POLL);
    return true;
}

/* client.c */
void client_trace(const Client *client, TraceEvent *event);
void client_trace_error(const Client *client, Api api, KafkaError error);
void client_trace_failed_commits(const Client *client, KafkaError error, int64_t count);
Peer client_peer(Client *client);
Exchange *client_request(Client *client, Api api);
void client_send(Client *client, Connection *connection, Exchange *exchange, Micros timeout);

/* Sends a commit that nobody waits for to the coordinator. Returns whether it was folded into the one before
 * it instead (commit_folding.h). */
bool client_send_or_fold(Client *client, Exchange *commit);
void client_read_network(Client *client);
void client_retry_later(Client *client, Backoff *backoff);
void client_prefetch(void *owner);

/* Under the consumer protocol a client makes up its own id, and keeps it for life (KIP-1082). */
MemberId client_make_member_id(const Client *client);

/* calls.c */
void client_resume(void *owner);

/* Calls the rebalance listener. Afterwards `in_callback` says whether it takes time. */
void client_run_callback(Client *client, TraceKind kind, const PartitionList *partitions);

/* Has the blocked call go on at `time`, if that is still to come. */
static inline void client_wake_at(Client *client, Micros time)
{
    if (time > client_now(client) && time < NEVER)
        timer_set_by(client->world->engine, &client->wake, time);
}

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

/* joining.c */
Exchange *joining_request(Client *client, Subscription *subscription); /* takes over `subscription` */
Exchange *joining_kip848_heartbeat(Client *client, int epoch);

/* Whether a member that goes, on close or after a poll timeout, has the coordinator take it out at once. */
bool joining_gives_up_place(const Client *client);

/* Under the consumer protocol a static member that keeps its place still says that it goes. */
bool joining_announces_leave(const Client *client);
int joining_leave_epoch(const Client *client);
bool joining_assign(const Client *client, GArray *roster); /* false where the assignor fails */
