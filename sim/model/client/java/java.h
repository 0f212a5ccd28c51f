/* The inside of the Java client's driver.
 *
 * The application thread does nearly everything, and only while it is inside a call: it fetches, commits and
 * plays its part in a rebalance (poll_loop.c, rebalance.c, driver.c). A second thread sends heartbeats
 * (heartbeat.c), and under the consumer protocol does the networking (kip848.c). A reply waits in the inbox
 * until one of the two reads the network. That is how a member that is away processing misses its JoinGroup
 * reply. */
#pragma once

#include "model/client/driver.h"
#include "model/client/java/family.h"

/* How far a step of a blocking call got. */
typedef enum StepResult {
    RESULT_DONE,
    RESULT_PENDING, /* it goes on later, and meanwhile poll may return records */
    RESULT_BLOCKED, /* it goes on later, and takes up the rest of this poll */
} StepResult;

/* What differs between the classic protocol and the consumer protocol. */
typedef struct JavaRules {
    TimerFunction run_thread; /* the one that sends heartbeats */
    void (*schedule_thread)(Client *client);
    void (*send_heartbeat)(Client *client); /* of a stable member */
    void (*heartbeat_received)(Client *client, Exchange *exchange);
    StepResult (*see_to_group)(Client *client); /* in each pass of a poll */
    void (*leave)(Client *client);
    /* Acts on an error that no retry can mend, and returns the exception that the application sees. */
    KafkaError (*commit_rejected)(Client *client, const Exchange *exchange);
    bool commits_from_outside; /* a member that is not stable sends its commit, and does not fail it itself */
} JavaRules;

extern const JavaRules JAVA_CLASSIC_RULES;
extern const JavaRules JAVA_KIP848_RULES;

typedef enum MemberState { MEMBER_UNJOINED, MEMBER_JOINING, MEMBER_SYNCING, MEMBER_STABLE } MemberState;

/* Where the application thread is in a rebalance. */
typedef enum JoinStep {
    STEP_IDLE,
    STEP_COMMITTING,
    STEP_AWAITING, /* the JoinGroup and SyncGroup replies, or under KIP-848 the turn that assigns */
    STEP_FAILED,
    STEP_SYNCED,
    STEP_REVOKING_MOVED,
} JoinStep;

typedef struct JoinState {
    MemberState state;
    bool rejoin_needed;
    bool prepared; /* it has committed and revoked for the coming join */
    JoinStep step;
    KafkaError failure; /* in STEP_FAILED */
    Micros retry_at;
    Micros
        poll_looks_at; /* under KIP-848, when the poll next looks for a callback to run; 0 if it has yet to */
    PartitionList *assignment;     /* as the coordinator last sent it */
    bool skip_assignment;          /* the coordinator has told the leader not to assign (KIP-814) */
    PartitionList *watched_topics; /* a leader watches the topics of the whole group; NULL in a follower */
    int watched_partitions;
    PartitionList *sticky_memory; /* it survives an expulsion, which is KAFKA-7026 */
    int sticky_generation;
} JoinState;

typedef struct Heartbeats {
    Timer thread;
    Micros interval;    /* the broker's, under the consumer protocol */
    Micros tick_anchor; /* the thread wakes every retry.backoff.ms from this time on */
    Micros due;
    Micros session_lapses_at;
    Micros last_poll;
    bool poll_timer_held; /* a poll is waiting, and so resets the poll timer again and again */
    int in_flight;
    Backoff backoff;
} Heartbeats;

typedef struct Commits {
    Micros auto_due;
    ExchangeQueue async_waiting; /* these wait for the coordinator to be found */
    int async_waiting_length;

    /* The rest is about the one commit that the application thread may be waiting for. */
    bool awaiting;
    OffsetList offsets;
    bool in_flight;
    bool sent;       /* a request has gone out at least once */
    uint64_t serial; /* it tells the reply from one to an earlier commit that timed out */
    Micros deadline;
    Micros seeking_since; /* the coordinator, or NEVER */
    Backoff backoff;
} Commits;

/* A holding is in the queue exactly while it has buffered records. */
typedef struct FetchBuffer {
    GQueue holdings;      /* in the order in which their records came */
    int *count_by_broker; /* how many of those each broker leads */
    uint64_t drains;
    bool came_back_empty; /* the last answer was of a fetch that had waited in vain */
    Batch batch;
    guint batch_capacity;
} FetchBuffer;

typedef struct JavaHolding {
    Holding holding;
    GList place;           /* in the buffer's queue */
    uint64_t last_drained; /* the buffer's `drains` when its records last ran out */
    bool is_leaving;       /* it is read no more, as it is about to be revoked */
} JavaHolding;

typedef enum CloseStep { CLOSE_COMMITTING, CLOSE_REVOKING, CLOSE_LEAVING } CloseStep;

typedef struct JavaClient {
    Client client;
    JavaBehaviour behaviour;
    const JavaRules *rules;
    bool awaiting_records; /* the poll has sent its fetches, and waits for them */
    Micros turn_ends;      /* when a poll that sleeps through an empty fetch next looks round */
    CloseStep close_step;
    Micros close_deadline;
    Micros skipped_fetches_end; /* when those that the last skip left out would have been answered */
    JoinState join;
    Heartbeats heartbeats;
    Commits commits;
    FetchBuffer buffer;
} JavaClient;

static inline JavaClient *java_of(const Client *client)
{
    return (JavaClient *)client;
}

/* driver.c */

/* The caller tells the listener next. Replies that are still unread are left to the heartbeat thread. */
void java_end_call(Client *client);

/* Has the blocked call go on, or else lets the heartbeat thread read the network. */
void java_stir(Client *client);

/* Runs the rebalance callback inside the present call. Its time counts against max.poll.interval.ms. */
void java_call_back(Client *client, TraceKind kind, const PartitionList *partitions);

/* Whether the coordinator is known. If not, it is looked for, and the blocked call goes on when it may look
 * again. */
bool java_await_coordinator(Client *client);

/* buffer.c */

void buffer_init(Client *client);
void buffer_clear(Client *client);

/* Sends a fetch to each broker that has none in flight, and has partitions without buffered records. */
void buffer_fetch(Client *client);
void buffer_hold_fetches_until(Client *client, Micros time);

/* Takes the answers that have arrived, in their order. */
void buffer_receive(Client *client);

/* When the next answer comes or a back-off ends; NEVER if neither will. */
Micros buffer_next_event(const Client *client);

/* When a poll next has a fetch to take in or to send, if it drains no partition. It may be in the past. */
Micros buffer_next_fetch(const Client *client);

/* Interrupts the skip, and buffers the records that it had yet to process, which the poll then returns first.
 * The latest record is among them. */
void buffer_end_skip_with_batch(Client *client);

/* Moves up to max.poll.records into the buffer's batch, and returns false if there are none. The positions
 * advance now, before any work. */
bool buffer_take_batch(Client *client);

/* Throws away all buffered records, so that they are fetched again. */
void buffer_drop(Client *client);

/* Throws away the buffered records of one partition. */
void buffer_drop_holding(Client *client, Holding *holding);

/* Does that, and fetches the partition no more. */
void buffer_stop_reading(Client *client, Holding *holding);

/* These two are the driver's `holding_dropped` and `holdings_routed`. */
void buffer_forget(Client *client, Holding *holding);
void buffer_recount(Client *client);

/* A new list of the partitions, in the order in which the real client keeps them. */
PartitionList *buffer_holdings_as_drained(const Client *client);

/* connections.c */

/* This is the driver's `search_waits_until`. */
Micros connections_free_at(const Client *client);
void connections_note_skip_end(Client *client);

/* When a close has ended its fetch sessions. It may be in the past. */
Micros connections_closed_at(const Client *client);

/* kip848.c */

void kip848_heartbeat_now(Client *client);

/* reconcile.c */

/* There is work for the application's thread, which a waiting poll sees when its turn ends. */
void reconcile_await_turn(Client *client);

/* Whether the next step may be taken now. If not, the poll is woken when its turn ends. */
bool reconcile_may_step(Client *client);
StepResult reconcile_step(Client *client);

/* Begins to reconcile a new target, unless that needs a poll. */
void reconcile_in_background(Client *client);

/* poll_loop.c */

void poll_continue(Client *client);

/* Under KIP-848, when a turn of the poll's wait ends if no records come. */
Micros poll_turn_end(const Client *client);

/* Whether, in polls with that timeout, an empty answer holds up the next fetch. */
bool poll_sleeps_through_empty_fetch(const ConsumerSpec *spec, Micros poll_timeout);

/* resting.c */

/* The poll is about to wait. Returns whether a rest has begun, which sets the timers again when it ends. */
bool resting_try(Client *client);

/* Takes over a reply that comes during a rest, if it is metadata with the same leaders. Otherwise it ends the
 * rest, and returns false. */
bool resting_takes_reply(Client *client, Exchange *exchange);

/* membership.c */

/* The member joins again in its next poll. */
void membership_request_rejoin(Client *client, JoinReason reason);
void membership_send_join(Client *client);

/* Takes over `roster`, which is NULL from a follower. */
void membership_send_sync(Client *client, GArray *roster);
void membership_join_received(Client *client, Exchange *exchange);
void membership_sync_received(Client *client, Exchange *exchange);

/* Notes the failure, which the application thread handles in its next step of the rebalance. */
void membership_fail_join(Client *client, KafkaError error);
void membership_leave(Client *client);

/* Forgets the generation and, unless the release keeps it after this error, the member id. */
void membership_drop_identity(Client *client, KafkaError why);

/* Whether a reply's error is about the identity that the client still has. */
bool membership_error_applies(const Client *client, const Exchange *exchange);

/* leader.c */

/* The JoinGroup reply has brought a roster. The leader assigns now, or when fresh metadata has come. */
void leader_begin(Client *client);
void leader_assign_if_waiting(Client *client);

/* Asks for a rejoin if the topics of the group have grown. */
void leader_check_metadata(Client *client);

/* rebalance.c */

/* Takes the steps of a classic rebalance that can be taken now. */
StepResult rebalance_continue(Client *client);

static inline bool rebalance_needs_coordinator(const Client *client)
{
    const JoinStep step = java_of(client)->join.step;
    return step != STEP_REVOKING_MOVED && step != STEP_FAILED;
}

static inline bool rebalance_is_due(const Client *client)
{
    return java_of(client)->join.rejoin_needed || java_of(client)->join.step != STEP_IDLE;
}

/* heartbeat.c */

/* Begins the heartbeats of a new generation, with a fresh session and poll timer. */
void heartbeat_start(Client *client);
void heartbeat_note_pause(Client *client);

/* Whether the member sends heartbeats of the classic protocol at present. */
bool heartbeat_is_active(const Client *client);

/* Resets the poll timer, and holds it until the poll ends or runs a callback. */
void heartbeat_note_poll(Client *client);
Micros heartbeat_poll_expires_at(const Client *client);

/* A blocking call wakes the thread with this if a heartbeat is due. Before 0.10.1 it stands in for the
 * thread. */
void heartbeat_prompt(Client *client);

/* A commit has found the coordinator, which it has sought since that time. */
void heartbeat_after_search(Client *client, Micros since);

static inline void heartbeat_schedule(Client *client)
{
    java_of(client)->rules->schedule_thread(client);
}

/* commits.c */

/* This is the classic protocol's `commit_rejected`. */
KafkaError commit_react_to_rejection(Client *client, const Exchange *exchange);
void commit_restart_auto_timer(Client *client);

/* Sends an automatic commit if one is due. The coordinator must be known. */
void commit_periodically(Client *client);

/* Sends one whether or not it is due, and leaves the timer alone. */
void commit_automatically(Client *client);
Micros commit_auto_period(const Client *client);
void commit_async(Client *client, OffsetList offsets);

/* These two are the driver's `send_commits` and `refuses_commits`. */
void commit_send_bulk(Client *client, Exchange *commits);
bool commit_is_refused_in_join(const Client *client);

void commit_received(Client *client, const Exchange *exchange);

/* Sends the commits that have waited for the coordinator, or fails them if it was not found. */
void commit_coordinator_searched(Client *client, bool found);

/* Begins a commit of all positions that is retried until `deadline`. */
void commit_begin(Client *client, Micros deadline);

/* Goes on with that commit, and returns true once it has succeeded or failed. */
bool commit_continue(Client *client);
