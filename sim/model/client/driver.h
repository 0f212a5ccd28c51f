/* The inside of a client: what a family's driver implements, and all that it is offered in return.
 *
 * The driver decides when things happen, on whichever threads its library has. The shared parts are what
 * every library does alike: they find brokers and the coordinator (directory.h), keep the partitions
 * (holdings.h, positions.h, fetches.h), make the requests of a join (joining.h), and hold the application's
 * call (calls.h). */
#pragma once

#include "model/client/calls.h"
#include "model/client/directory.h"
#include "model/client/fetches.h"
#include "model/client/joining.h"
#include "model/client/positions.h"
#include "model/client/rest.h"
#include "model/client/skip_driver.h"

typedef struct Driver {
    /* The driver keeps its own state in structs that begin with a Client and with a Holding. These are their
     * sizes. The rest of each is zeroed when it is made. */
    size_t client_size;
    size_t holding_size;
    void (*start)(Client *client); /* the shared parts are ready */
    void (*clear)(Client *client); /* the shared parts are still whole */

    /* The network brings a reply to `receive`, which puts it into the inbox. When one of the driver's threads
     * calls client_read_network, `handle_reply` gets each reply of the coordinator, and does not release it.
     */
    void (*receive)(void *client, Exchange *exchange);
    void (*handle_reply)(Client *client, Exchange *exchange);

    /* These bring the directory's news. The driver sets `find_backoff` when a search fails. */
    void (*metadata_updated)(Client *client);
    void (*coordinator_searched)(Client *client, const Reply *reply);
    void (*coordinator_lost)(Client *client, KafkaError why);

    /* These are the application's calls. A call that blocks is begun once, and is then continued until it
     * ends (calls.h). Its offsets last as long, and a commit that fails sets `commit_error`. */
    void (*begin_commit)(Client *client, OffsetList offsets);
    void (*commit_async)(Client *client, OffsetList offsets);
    void (*before_seek)(Client *client, Holding *holding); /* it drops what it has buffered of that one */
    void (*begin_close)(Client *client);
    void (*continue_call)(Client *client);

    /* What one of its threads waits for may have changed. This only sets timers, as it may come at any point.
     */
    void (*stir)(Client *client);

    /* A driver leaves NULL those of the rest that it does not need. */
    void (*note_pause)(Client *client);                  /* the process is about to be frozen */
    void (*pause_fetching)(Client *client, bool paused); /* `fetcher.paused` is about to change */
    /* Until when a search for metadata or for the coordinator would wait behind a parked fetch. */
    Micros (*search_waits_until)(const Client *client);
    void (*holding_added)(Holding *holding);
    void (*holding_positioned)(Holding *holding);
    void (*holding_dropped)(Client *client, Holding *holding);     /* it is about to be freed */
    void (*holdings_routed)(Client *client);                       /* their brokers may have changed */
    void (*finish_handling)(Client *client, PartitionOffset next); /* if its library runs several handlers */
    /* With these a rebalance callback can call the client. Each goes as far as it can, and returns true once
     * it has succeeded or failed. The first goes on after `begin_commit`. */
    bool (*continue_commit)(Client *client);
    bool (*continue_positioning)(Client *client);
    const DriverFastForward *fast_forward; /* without it every poll is played, as with --exact */
} Driver;

struct Client {
    World *world;
    Cluster *cluster;
    Link *link;
    const ConsumerSpec *spec;
    const ClientSettings *settings;
    const ClientBehaviour *behaviour;
    const Driver *driver;
    ClientListener listener;
    int consumer;
    int group;
    const char *client_id;
    RandomStream jitter;
    ClusterWatcher watcher;
    ExchangeQueue inbox; /* replies that have arrived, and that no thread has read yet */
    KafkaError fatal;    /* what the next poll fails with */

    /* The application's call, if it is in one (calls.h). */
    Call call;
    Timer wake;
    bool in_callback;
    bool return_when_empty;
    bool is_woken; /* the poll is to return without records */
    bool has_unsubscribed;
    Micros poll_timeout;
    Micros poll_deadline;
    KafkaError commit_error;
    int64_t failed_commits;
    Micros folds_commit_at; /* a commit at that instant is folded however short the queue is; or NEVER */
    int64_t async_commits;  /* that the application has made */
    GArray *commit_offsets; /* of PartitionOffset: those of the commit that it waits for */
    Callback callback;

    ClientSkip skip;
    Directory directory;
    Membership membership;
    Fetcher fetcher;
    ClientRest rest;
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

/* Whether the application's thread is blocked in the client, and so reads the network. */
static inline bool call_is_waiting(const Client *client)
{
    return client->call != CALL_NONE && (!client->in_callback || client->callback.stage != CALLBACK_WORKING);
}

/* The first timeout of the application's polls that is not before `time`. */
static inline Micros call_poll_deadline_from(const Client *client, Micros time)
{
    return micros_align_up(time, client->poll_deadline, MAX(client->poll_timeout, MILLISECOND));
}

/* Has the blocked call go on at `time`, if that is still to come. */
static inline void call_wake_at(Client *client, Micros time)
{
    if (time > client_now(client) && time < NEVER)
        timer_set_by(client->world->engine, &client->wake, time);
}

/* Why a member that leaves at this moment does so, in a library that leaves only on close or for a poll
 * timeout. */
static inline LeaveCause client_leave_cause(const Client *client)
{
    return client->call == CALL_CLOSE ? LEAVE_FOR_CLOSE : LEAVE_FOR_POLL_TIMEOUT;
}

/* Fills in the client's group, consumer and release, and reports the event. */
void client_trace(const Client *client, TraceEvent *event);
void client_trace_error(const Client *client, Api api, KafkaError error);
void client_trace_failed_commits(Client *client, KafkaError error, int64_t count);

/* Reports a change of partitions, and calls the application's rebalance listener on the caller's thread.
 * `kind` is TRACE_ASSIGNED, TRACE_REVOKED or TRACE_LOST. It returns how long that thread must wait for the
 * listener. */
Micros client_call_listener(Client *client, TraceKind kind, const PartitionList *partitions);

/* The client as the near end of a connection. */
Peer client_peer(Client *client);

/* A new request with the client's present identity. The caller sends it or releases it. */
Exchange *client_request(Client *client, Api api);

/* Takes over `exchange`. Exactly one reply comes back: the broker's, or an error that stands in for it. */
void client_send(Client *client, Connection *connection, Exchange *exchange, Micros timeout);

/* Takes over a commit that nobody waits for, and sends it to the known coordinator. It returns true if the
 * commit was folded into the one before it instead (commit_folding.h), and so gets no reply of its own. */
bool client_send_or_fold(Client *client, Exchange *commit);

/* Handles every reply in the inbox. */
void client_read_network(Client *client);

/* Counts a failure in `backoff`, by retry.backoff.ms and retry.backoff.max.ms. */
void client_retry_later(Client *client, Backoff *backoff);

/* For the `prefetch` of a timer whose owner is the client. */
void client_prefetch(void *owner);
