/* The inside of the generic driver, which plays any library that its traits describe (traits.h).
 *
 * These libraries keep their membership, commit and fetch in the background: on goroutines, or as tasks of an
 * event loop. Here all of that is one function, background_run, which does whatever is due and asks to be
 * woken for what comes next. Each part's `serve` is therefore safe to repeat. The application's calls run it
 * too, and while a handler blocks the event loop nothing else does.
 *
 * Records reach the application in one of two ways. An application that pulls them takes them from one queue
 * (runs.c). A library that calls handlers gives each partition to one handler at a time (handlers.c). */
#pragma once

#include "model/client/driver.h"
#include "model/client/generic/library.h"

/* Where the member is in its round. The phases are in the order in which it passes them. */
typedef enum MemberPhase {
    PHASE_OUTSIDE,
    PHASE_JOINING,
    PHASE_LEADING, /* the leader waits for metadata */
    PHASE_SYNCING,
    PHASE_ASSIGNING, /* it looks new partitions up, while it has a `target`; then the callback runs */
    PHASE_STEADY,
    PHASE_DRAINING, /* it waits for the application, and for fetches */
    PHASE_COMMITTING,
    PHASE_REVOKING, /* the callback runs */
    PHASE_LEAVING,
    PHASE_GONE,
} MemberPhase;

/* What follows once partitions have been given up. */
typedef enum Sequel { SEQUEL_JOIN, SEQUEL_RECONCILE, SEQUEL_ASSIGN, SEQUEL_LEAVE } Sequel;

typedef struct Standing {
    MemberPhase phase;
    PartitionList *owned; /* as the application has been told; the holdings may outlast that */
    bool is_cooperative;
    bool wants_rejoin;
    bool must_release_all; /* though it may be cooperative */
    bool is_lost;          /* it knows that its partitions are no longer its own */
    bool has_dead_thread;  /* the one that sent its heartbeats */
    bool must_drop_id;     /* before its next join */

    /* These are of the change of partitions that is under way. */
    PartitionList *leaving;
    PartitionList *target;
    Sequel sequel;
    Micros began;
    Micros only_fetches_since; /* have kept it from going on; NEVER if they have not */
    Micros fetch_wait;         /* how long they did, until its next join reports that */
    Micros callback_ends;
    int metadata_look_ups; /* these two count what it has yet to ask before it takes `target` */
    int offset_look_ups;
    Micros busy_since; /* of a callback that the trace has heard of, or NEVER */
    bool has_committed;
    bool has_called_back;
    bool owes_second_join;
} Standing;

typedef struct JoinProgress {
    Backoff backoff;
    bool is_second_step; /* the next JoinGroup is part of the same join */
    int listed;          /* how many assignors the last JoinGroup had */
    bool skips_assignment;
    PartitionList *last_assignment;
    int last_generation;
} JoinProgress;

typedef struct Pulse {
    bool in_flight;
    Micros due;
    Micros interval;
    Micros unanswered_since; /* NEVER while the coordinator answers */
    /* These are for a library that heartbeats between records. */
    bool has_ended_batch;  /* a fetch or a batch's commit has come back since it last had the chance of one */
    Micros idle_loops_due; /* when the loops of brokers that it reads nothing from wake up, or NEVER */
    bool idle_loops_wait;  /* for the heartbeat in flight */
} Pulse;

typedef struct CoordinatorPath {
    int broker;
    int brokers_tried;
    ExchangeQueue behind_fetch;
} CoordinatorPath;

/* It is on from the loss of the coordinator's broker until that is back, or the member joins again. */
typedef enum RetrierState { RETRIER_OFF, RETRIER_TRYING, RETRIER_STOPPING, RETRIER_WAITING } RetrierState;

typedef struct Retrier {
    RetrierState state;
    Micros told_until;       /* a request until then is still answered, by a broker that is stopping */
    bool has_failed;         /* the loops are stopping for that, and not only to be set up anew */
    bool has_dropped_broker; /* from those that it fetches from */
    Backoff backoff;
} Retrier;

typedef struct TopicWatch {
    PartitionList *topics; /* NULL if this member does not watch */
    int partitions;        /* that they had at the last join */
    bool has_news;
    bool awaits_baseline;
    Micros refresh_due;
    Micros compare_due;
} TopicWatch;

/* Who a commit is for. Each of the first three has one commit under way at most. */
typedef enum CommitParty {
    COMMITTER_APPLICATION,
    COMMITTER_CLOCK,
    COMMITTER_RELEASE,
    COMMITTER_HANDLER,
    COMMITTER_NOBODY,
} CommitParty;

typedef struct Errand {
    bool is_wanted;
    bool in_flight;
    int failures;
    Micros not_before;
    Micros deadline;
} Errand;

typedef struct CommitDesk {
    Errand errands[COMMITTER_HANDLER];
    GArray *named;     /* of PartitionOffset: what the application's commit is of, unless it is of all */
    Exchange *put_off; /* the commits that nobody waits for and that cannot go yet, folded into one */
    Micros clock_due;
    Micros skipped_poll; /* the start of the last poll that a skip has drawn for a tick */
    Micros last_sent;
} CommitDesk;

typedef enum HandlerState {
    HANDLER_IDLE,
    HANDLER_WORKING,
    HANDLER_AWAITS_HEARTBEAT,
    HANDLER_MAY_COMMIT,
    HANDLER_AWAITS_COMMIT,
} HandlerState;

typedef struct GenericHolding {
    Holding holding;
    int64_t finished;    /* as far as the library knows */
    int64_t committed;   /* as far as it knows; at first it is the position */
    Micros fetchable_at; /* NEVER until it has a position */
    bool is_leaving;
    bool awaits_fetch; /* it is leaving, and the fetch that it was part of has not come back */
    bool overflows;    /* some of its records do not fit its channel, or the queue */
    Micros moved_at;   /* when a handler last took a record of it, or a fetch brought some */
    HandlerState handler;
    GList place; /* among the ready partitions or the chores; `data` is NULL while it is in neither */
    FetchSource own_source; /* these two serve where each partition has its own connection */
    int own_broker;
} GenericHolding;

typedef struct Delivery {
    GQueue runs;    /* of the one queue */
    int64_t queued; /* records in those runs */
    GQueue ready;   /* partitions that have records and no handler */
    GQueue chores;  /* partitions whose handler has a heartbeat or a commit to see to */
    int occupied;   /* handlers that are not idle */
    GArray *ranges; /* of the batch, which outlives the holdings that it came from */
    Batch batch;
    bool batch_is_orphan; /* those holdings have been replaced */
    bool resumes_fetches; /* a skip has just ended */
} Delivery;

typedef struct Generic {
    Client client;
    Traits traits;
    bool is_polling;
    Micros poll_began;
    Micros left_poll_at;
    Standing standing;
    JoinProgress join;
    Pulse pulse;
    CoordinatorPath path;
    Retrier retrier;
    TopicWatch watch;
    CommitDesk desk;
    Delivery delivery;
} Generic;

static inline Generic *generic_of(const Client *client)
{
    return (Generic *)client;
}

static inline const Traits *traits_of(const Client *client)
{
    return &generic_of(client)->traits;
}

static inline Standing *standing_of(const Client *client)
{
    return &generic_of(client)->standing;
}

static inline MemberPhase phase_of(const Client *client)
{
    return standing_of(client)->phase;
}

static inline GenericHolding *generic_holding(const Client *client, guint index)
{
    return (GenericHolding *)fetcher_holding(&client->fetcher, index);
}

static inline bool generic_is_closing(const Client *client)
{
    return client->call == CALL_CLOSE;
}

static inline bool generic_is_kip848(const Client *client)
{
    return client->settings->group_protocol == PROTOCOL_CONSUMER;
}

/* When so many round trips in a row will be over, for requests that change nothing and are not played. A
 * slow link may recover midway. A cut one holds up the next real request. */
static inline Micros generic_after_round_trips(const Client *client, int64_t round_trips)
{
    const Link *link = client->link;
    Micros time = client_now(client);
    for (int64_t way = 0; way < 2 * round_trips; way++)
        time += time < link->slow_until ? link->slow_latency : link->latency;
    return time;
}

/* Has the background run again at `time`, which may be now or NEVER. */
static inline void generic_wake_at(Client *client, Micros time)
{
    if (time < NEVER)
        timer_set_by(client->world->engine, &client->wake, MAX(time, client_now(client)));
}

/* Whether `time` has come. If it has not, the background runs again then. */
static inline bool generic_has_reached(Client *client, Micros time)
{
    if (client_now(client) < time)
        generic_wake_at(client, time);
    return client_now(client) >= time;
}

/* The first time from `time` on at which the application's waiting poll starts afresh. */
static inline Micros generic_poll_start_from(const Client *client, Micros time)
{
    const Micros began = generic_of(client)->poll_began;
    return micros_align_up(MAX(time, began), began, MAX(client->poll_timeout, MILLISECOND));
}

/* driver.c */

/* Whether records that are buffered are handed over without a turn of the event loop. */
bool generic_starves_loop(const Client *client);

/* standing.c */

void standing_serve(Client *client);
void standing_set_phase(Client *client, MemberPhase phase);
void standing_request_rejoin(Client *client, JoinReason reason);

/* Its partitions are lost, and it is to join again. */
void standing_lose(Client *client, JoinReason reason);
void standing_drop_id(Client *client);

/* Takes the error of a heartbeat, or of a commit that counts as one, that is not about the coordinator. */
void standing_refused(Client *client, Api api, KafkaError error);

/* The coordinator has been out of reach for as long as the library bears that. */
void standing_lose_patience(Client *client);

/* Sends a LeaveGroup, or its like, if the member gives up its place. Returns whether it did. */
bool standing_send_leave(Client *client, LeaveCause cause);

/* Whether the application has stayed away from poll for longer than a library with a poll timeout allows. */
bool standing_poll_is_overdue(Client *client);

/* change.c */

/* Begins to give up `partitions`, which may be NULL. */
void change_release(Client *client, PartitionList *partitions, Sequel sequel);

/* Begins the change to `assignment`, as the coordinator sent it. */
void change_take(Client *client, const PartitionList *assignment);

/* Takes the next step of the change that is under way, and returns whether it could. */
bool change_step(Client *client);

/* join.c */

/* Returns whether it has begun to join. */
bool joiner_try(Client *client);
void joiner_received(Client *client, Exchange *exchange);

/* The leader has the metadata that it waited for. */
void joiner_assign(Client *client);
void joiner_fail(Client *client, Api api, KafkaError error);
void joiner_back_off(Client *client);

/* Puts the join off for the requests with which the library begins a session. */
void joiner_prepare(Client *client);

/* kip848.c */

Exchange *member848_heartbeat(Client *client, int epoch);
void member848_received(Client *client, const Exchange *exchange);

/* pulse.c */

void pulse_serve(Client *client);

/* The member has a new assignment. `goes_on` says that it kept its partitions through the join. */
void pulse_begin(Client *client, bool goes_on);

/* A handler is between two records, so a heartbeat goes out if it is due. Returns whether one is in flight.
 */
bool pulse_offer(Client *client);

/* Takes the outcome of a heartbeat, and returns whether the coordinator has answered it. */
bool pulse_received(Client *client, KafkaError error);

/* Until when the loops of brokers that it reads nothing from are asleep. It is 0 if there are none. */
Micros pulse_idle_loops_rest_until(const Client *client);

/* path.c */

void path_serve(Client *client);
void path_searched(Client *client, const Reply *reply);
void path_lost(Client *client, KafkaError why);

/* Takes over a request for the known coordinator. */
void path_send(Client *client, Exchange *exchange, Micros timeout);

/* retrier.c */

void retrier_serve(Client *client);
void retrier_note_loss(Client *client, KafkaError why);

/* A request has failed. Returns whether the library only tries again, and does not join for that. */
bool retrier_takes_failure(Client *client);

/* A fetch has found its broker gone. */
void retrier_note_broken_fetch(Client *client);

static inline bool retrier_holds_fetches(const Client *client)
{
    return generic_of(client)->retrier.state >= RETRIER_STOPPING;
}

/* watch.c */

void watch_start(Client *client);
void watch_serve(Client *client);
void watch_metadata_updated(Client *client);

/* The member leads the group of its roster. Returns whether it lacks metadata of one of their topics. */
bool watch_lead(Client *client);

/* The leader assigns now, by the metadata that it has. */
void watch_note_baseline(Client *client);

/* The member has a new assignment. */
void watch_begin(Client *client);

/* commits.c */

void commits_serve(Client *client);
void commits_received(Client *client, const Exchange *exchange);
void commits_want(Client *client, CommitParty committer);
void commits_begin_for_application(Client *client, OffsetList offsets);
void commits_without_waiting(Client *client, OffsetList offsets);

/* Sends what has been finished since the last commit, for nobody to wait for. */
void commits_flush(Client *client);

/* Sees to the commit of a handler that has finished a record, and returns the handler's next state. */
HandlerState commits_for_handler(Client *client, const GenericHolding *holding);

/* This is the driver's `send_commits`. */
void commits_send_bulk(Client *client, Exchange *commits);

/* fetching.c */

void fetching_collect(Client *client);
void fetching_send(Client *client);
void fetching_replan(Client *client);
void fetching_abandon(Client *client);
void fetching_note_positions(Client *client);

/* Whether the fetch that the partition was last part of is in flight. */
bool fetching_is_in_flight(const Client *client, GenericHolding *holding);

/* runs.c */

void runs_add(Client *client, GenericHolding *holding, int64_t records);

/* Adds the next records to the batch. */
void runs_take(Client *client);
void runs_put_back(Client *client, GenericHolding *holding, int64_t records);

/* Drops the records of the partitions that `drops` picks, but for the first `spared` of them all. */
void runs_drop(Client *client, bool (*drops)(const GenericHolding *holding, const void *context),
               const void *context, int64_t spared);

/* handlers.c */

void handlers_add(Client *client, GenericHolding *holding);

/* Adds to the batch the next records of as many partitions as there are handlers for. */
void handlers_take(Client *client);
void handlers_finish(Client *client, PartitionOffset next);
void handlers_serve(Client *client);

/* Frees the partition's handler, whatever it was doing. */
void handlers_free(Client *client, GenericHolding *holding);

/* Drops the partition's buffered records, but for the first `spared`. */
void handlers_drop(Client *client, GenericHolding *holding, int64_t spared);

/* delivery.c */

/* Returns NULL if nothing can be handed over. The positions advance now, before any work. */
const Batch *delivery_take(Client *client);

/* Adds a holding's next records to the batch. */
void delivery_hand_over(Client *client, GenericHolding *holding, int64_t records);

/* The application is back for more, or to close. */
void delivery_note_return(Client *client);
void delivery_give_back(Client *client, int64_t offset);

/* Drops what is buffered of one partition, or with NULL of all. */
void delivery_drop(Client *client, GenericHolding *holding);

/* Drops what the library does not hand over any more of the partitions that are leaving. */
void delivery_wind_down(Client *client);

/* resting.c */

/* The poll is about to wait, and the background has done all that is due. */
void resting_try_in_poll(Client *client);

/* skipping.c */

extern const DriverFastForward GENERIC_FAST_FORWARD;

/* The arrivals on either side of a moment, over all of a member's partitions. */
typedef struct ArrivalGap {
    Micros last; /* no earlier than the skip's beginning */
    Micros next; /* or NEVER */
} ArrivalGap;

ArrivalGap skipping_gap_around(const Client *client, Micros time);

/* Draws when, from `time` on, the first of the polls that the skip leaves out would begin. */
Micros skipping_next_poll_start(Client *client, Micros time);
