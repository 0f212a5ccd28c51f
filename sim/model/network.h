/* Connections between clients and brokers, which carry requests and replies as TCP does.
 *
 * A request and its reply travel in one Exchange. It goes to the broker, waits its turn, is served, and
 * comes back to the client. A broker serves one request of a connection at a time, so a parked request
 * holds up those behind it. A cut link delays messages and loses none. Only a close loses them: the client
 * closes the connection itself, or a request times out, or the broker dies and a reset comes back.
 *
 * What always holds:
 * - Each request that is sent gets exactly one reply at the client, unless the client abandons the
 *   connection. If the connection closes first, that reply is a stand-in with the error DISCONNECTED, and
 *   the broker may still act on the real request.
 * - Requests and replies keep their order on a connection, whatever the jitter.
 * - A broker answers only the request that it is serving.
 * - An exchange has one holder at a time, which must pass it on or release it.
 * - A connection lives until the client has closed it and the last of its exchanges is released. */
#pragma once

#include "kafka/messages.h"
#include "model/link.h"
#include "model/world.h"

typedef struct Connection Connection;
typedef struct Network Network;
typedef struct Exchange Exchange;

/* The client's side of a connection. */
typedef struct Peer {
    void *context;
    size_t context_size; /* how much of it to prefetch */

    /* Takes over each reply. */
    void (*received)(void *context, Exchange *exchange);
    /* The broker or a timeout has ended the connection. It is closed right after this call. */
    void (*reset)(void *context, Connection *connection);
} Peer;

/* A request and, once it is served, its reply. Whoever was handed it last must pass it on or release it. */
struct Exchange {
    Request request;
    Reply reply;
    int broker;
    int offset_count; /* OffsetCommit and OffsetFetch */
    int offset_capacity;
    PartitionOffset *offsets;
    int64_t folded; /* further commits that were folded into this one, and that are not yet written */
    int purpose;    /* this and `serial` are the sender's own notes */
    uint64_t serial;

    /* The rest is the network's own. */
    Network *network;
    Timer timer;
    Connection *connection;
    const Link *link; /* this and `peer` are copies from the connection, to prefetch by */
    Peer peer;
    Micros deadline;
    bool is_taken_up;       /* the broker has begun to serve it */
    int64_t commits_before; /* on its connection, counted from some earlier request */
    struct Exchange *next_unanswered;
    struct Exchange *next; /* in whichever ExchangeQueue holds it */
};

typedef struct ExchangeQueue {
    Exchange *head;
    Exchange *tail;
} ExchangeQueue;

void exchange_queue_push(ExchangeQueue *queue, Exchange *exchange);

/* Returns NULL if the queue is empty. */
Exchange *exchange_queue_pop(ExchangeQueue *queue);
void exchange_queue_release(ExchangeQueue *queue);

/* The brokers' side of all connections. `serve` takes over the request, and must call exchange_reply
 * sooner or later. */
typedef struct Server {
    void *context;
    bool (*is_up)(void *context, int broker);
    void (*serve)(void *context, Exchange *exchange);
} Server;

struct Network {
    World *world;
    Server server;
    GQueue connections;
    GQueue writing;       /* the connections that have a run of writes under way */
    GPtrArray *exchanges; /* all that were ever made */
    ExchangeQueue spare;  /* released, and ready to be used again */
};

void network_init(Network *network, World *world, Server server);

/* Frees every connection and every exchange, whoever holds it. */
void network_clear(Network *network);

/* The broker's process is gone, and its peers learn of it one latency later. */
void network_reset_broker(Network *network, int broker);

/* Opening takes time only under jitter. If the broker is down, a reset comes back one latency later. `link`
 * outlives the network. */
Connection *connection_open(Network *network, Link *link, int broker, Peer peer);

/* Takes over the exchange. If no reply has come within `timeout`, the connection is reset. */
void connection_send(Connection *connection, Exchange *exchange, Micros timeout);

/* These two take over an exchange that was sent some time ago, by a client that rested (client/rest.h). It
 * reaches the broker at `arrival`; or it has been served, and its reply reaches the client at `arrival`. */
void connection_resume_request(Connection *connection, Exchange *exchange, Micros deadline, Micros arrival);
void connection_resume_reply(Connection *connection, Exchange *exchange, Micros deadline, Micros arrival);

/* Likewise for one that the broker is in the midst of serving. The caller goes on with that. */
void connection_resume_serving(Connection *connection, Exchange *exchange, Micros deadline);

/* Whether it leads to that broker, is made and not broken, and has nothing unanswered. */
bool connection_is_at_rest(const Connection *connection, int broker);

/* Whether every request that was sent has had its reply. */
bool connection_is_idle(const Connection *connection);
int connection_unanswered(const Connection *connection);

/* How long the broker needs for the commits that it has yet to write, at `write` apiece. */
Micros connection_commit_backlog(const Connection *connection, Micros write);

/* A time before which the connection does not time out and, unless commits are refused, no request other than
 * a commit is answered. It looks no further ahead than `enough`. */
Micros connection_quiet_until(const Connection *connection, Micros write, Micros enough);

/* The newest request, if the broker has not begun to serve it; or NULL. Its sender may still add to it. */
Exchange *connection_last_unserved(const Connection *connection);
void connection_prefetch(const Connection *connection);

/* Closes the connection, and hands the peer a DISCONNECTED reply for each unanswered request. It does not
 * call `reset`. The connection must not be used again. */
void connection_close(Connection *connection);

/* Closes the connection without calling the peer at all, as when its process has died. */
void connection_abandon(Connection *connection);

/* Takes over the references in `request`. */
Exchange *exchange_new(Network *network, const Request *request);
void exchange_add_offset(Exchange *exchange, int partition, int64_t offset);
void exchange_release(Exchange *exchange);

/* Sends the reply to the request that the broker is serving, and takes over the exchange. */
void exchange_reply(Exchange *exchange, KafkaError error);

/* Calls `resume` with the exchange after `delay`. */
void exchange_delay(Exchange *exchange, Micros delay, TimerFunction resume);

/* A RUN of writes is several of an exchange's folded commits that the broker writes with one timer, since
 * nothing can refuse them meanwhile. The first has been admitted, and at least one is left after the run.
 * `resume` must call exchange_end_writes first, after which `folded` is as if only the last were ending. */
void exchange_begin_writes(Exchange *exchange, int64_t count, Micros each, TimerFunction resume);
void exchange_end_writes(Exchange *exchange);

/* Has each run of that group end with the write that is under way. TRACE_NOBODY stands for every group. */
void network_cut_writes(Network *network, int group);

/* A `resume` for exchange_delay, which sends the reply with the error that it already has. */
void exchange_send_reply(void *owner);
