#include "model/network.h"

#include "engine/prefetch.h"

typedef struct WriteRun {
    int64_t count; /* 0 if there is none */
    Micros each;
    Micros began;
    GList place;
} WriteRun;

struct Connection {
    Network *network;
    Link *link;
    int broker;
    Peer peer;
    GList place;
    int users;          /* the client while it is open, and each exchange */
    bool open;          /* the client has not closed it */
    bool broken;        /* the broker's end is gone */
    bool is_connecting; /* nothing has got through yet */
    int unanswered;
    Exchange *first_unanswered;
    Exchange *last_unanswered;
    Exchange *serving;     /* the request that the broker has and has not answered, or NULL */
    ExchangeQueue waiting; /* requests behind that one, and those that a dead broker swallowed */
    Micros handshake;      /* what the first request takes longer; then 0 */
    Micros last_request_arrival;
    Micros last_reply_arrival;
    Timer timeout;
    Timer reset;
    WriteRun run; /* of the request that is being served */
};

static Engine *engine_of(const Network *network)
{
    return network->world->engine;
}

/* When a request or a reply that is sent now would arrive, if it could overtake those before it. */
static Micros draw_arrival(const Exchange *exchange)
{
    Link *link = exchange->connection->link;
    return link_arrival_without_jitter(link, engine_of(exchange->network)->now) +
           (link->jitter != 0 ? link_draw_message_delay(link, exchange->request.api) : 0);
}

static void free_exchange(void *data)
{
    Exchange *exchange = data;
    request_clear(&exchange->request);
    reply_clear(&exchange->reply);
    g_free(exchange->offsets);
    g_free(exchange);
}

void network_init(Network *network, World *world, Server server)
{
    *network = (Network){
        .world = world, .server = server, .exchanges = g_ptr_array_new_with_free_func(free_exchange)};
}

void network_clear(Network *network)
{
    for (GList *place; (place = g_queue_pop_head_link(&network->connections)) != NULL;)
        g_free(place->data);
    g_ptr_array_unref(network->exchanges);
}

static void drop_user(Connection *connection)
{
    const Engine *engine = engine_of(connection->network);
    SIM_ASSERT(engine, connection->users > connection->open);
    if (--connection->users > 0)
        return;
    SIM_ASSERT(engine, !timer_is_set(&connection->timeout) && !timer_is_set(&connection->reset));
    g_queue_unlink(&connection->network->connections, &connection->place);
    g_free(connection);
}

void exchange_release(Exchange *exchange)
{
    request_clear(&exchange->request);
    reply_clear(&exchange->reply);
    if (exchange->connection != NULL)
        drop_user(g_steal_pointer(&exchange->connection));
    exchange->next = exchange->network->spare.head;
    exchange->network->spare.head = exchange;
}

static void prefetch_exchange(void *owner)
{
    const Exchange *exchange = owner;
    prefetch_object(exchange, sizeof *exchange);
    prefetch_object(exchange->connection, sizeof(Connection));
    __builtin_prefetch(exchange->link);
    if (exchange->timer.gate != NULL)
        prefetch_object(exchange->peer.context, exchange->peer.context_size);
}

static void schedule(Exchange *exchange, Micros at, TimerFunction fire, const Gate *gate)
{
    timer_init(&exchange->timer, fire, exchange, gate);
    exchange->timer.prefetch = prefetch_exchange;
    timer_set(engine_of(exchange->network), &exchange->timer, at);
}

void exchange_delay(Exchange *exchange, Micros delay, TimerFunction resume)
{
    schedule(exchange, engine_of(exchange->network)->now + delay, resume, NULL);
}

void exchange_begin_writes(Exchange *exchange, int64_t count, Micros each, TimerFunction resume)
{
    Connection *connection = exchange->connection;
    const Engine *engine = engine_of(exchange->network);
    SIM_ASSERT(engine, connection->serving == exchange && connection->run.count == 0);
    SIM_ASSERT(engine, count > 1 && count <= exchange->folded && each > 0);
    connection->run = (WriteRun){count, each, engine->now, {.data = connection}};
    g_queue_push_tail_link(&exchange->network->writing, &connection->run.place);
    exchange_delay(exchange, count * each, resume);
}

/* Takes the run's finished writes off its exchange, and returns when the present one ends. */
static Micros leave_run(Connection *connection)
{
    WriteRun *run = &connection->run;
    const int64_t written =
        MIN((engine_of(connection->network)->now - run->began) / run->each, run->count - 1);
    connection->serving->folded -= written;
    run->count = 0;
    g_queue_unlink(&connection->network->writing, &run->place);
    return run->began + (written + 1) * run->each;
}

void exchange_end_writes(Exchange *exchange)
{
    if (exchange->connection->run.count > 0)
        leave_run(exchange->connection);
}

static void cut_run(Connection *connection)
{
    if (connection->run.count > 0)
        timer_set(engine_of(connection->network), &connection->serving->timer, leave_run(connection));
}

void network_cut_writes(Network *network, int group)
{
    for (const GList *place = network->writing.head, *next = NULL; place != NULL; place = next) {
        Connection *connection = place->data;
        next = place->next;
        if (group == TRACE_NOBODY || connection->serving->request.group == group)
            cut_run(connection);
    }
}

static Exchange *stand_in_for(const Exchange *lost)
{
    const Request *request = &lost->request;
    Exchange *failure = exchange_new(lost->network, &(Request){.api = request->api,
                                                               .group = request->group,
                                                               .consumer = request->consumer,
                                                               .identity = request->identity});
    failure->broker = lost->broker;
    failure->folded = lost->folded;
    failure->purpose = lost->purpose;
    failure->serial = lost->serial;
    failure->reply.error = ERROR_DISCONNECTED;
    return failure;
}

/* Whether the broker holds requests that it has not begun, and that a close therefore drops. */
static bool has_queue(const Connection *connection)
{
    return connection->waiting.head != NULL ||
           (connection->serving != NULL && connection->serving->folded > 0);
}

static bool is_commit_on_its_way(const Exchange *exchange)
{
    return exchange->request.api == API_OFFSET_COMMIT && !exchange->is_taken_up &&
           timer_is_set(&exchange->timer);
}

/* Ends the client's use of the connection, and returns a stand-in with an error for each request that was
 * unanswered. TCP still delivers what was written before a close, unless the connection was never made. But a
 * broker reads in order, so a commit cannot overtake a queue that is dropped, and save all that was in it. */
static ExchangeQueue shut(Connection *connection)
{
    ExchangeQueue failures = {0};
    SIM_ASSERT(engine_of(connection->network), connection->open);
    cut_run(connection);
    const bool drops_queue = has_queue(connection);
    for (Exchange *lost; (lost = connection->first_unanswered) != NULL;) {
        connection->first_unanswered = lost->next_unanswered;
        connection->unanswered--;
        exchange_queue_push(&failures, stand_in_for(lost));
        lost->folded = 0;
        if (connection->is_connecting || (drops_queue && is_commit_on_its_way(lost))) {
            timer_cancel(engine_of(connection->network), &lost->timer);
            exchange_release(lost);
        }
    }
    SIM_ASSERT(engine_of(connection->network), connection->unanswered == 0);
    connection->open = false;
    timer_cancel(engine_of(connection->network), &connection->timeout);
    timer_cancel(engine_of(connection->network), &connection->reset);
    exchange_queue_release(&connection->waiting);
    return failures;
}

void connection_abandon(Connection *connection)
{
    ExchangeQueue failures = shut(connection);
    exchange_queue_release(&failures);
    drop_user(connection);
}

void connection_close(Connection *connection)
{
    ExchangeQueue failures = shut(connection);
    for (Exchange *failure; (failure = exchange_queue_pop(&failures)) != NULL;)
        connection->peer.received(connection->peer.context, failure);
    drop_user(connection);
}

static void close_by_reset(Connection *connection)
{
    connection->peer.reset(connection->peer.context, connection);
    connection_close(connection);
}

static void reset_arrived(void *owner)
{
    Connection *connection = owner;
    Engine *engine = engine_of(connection->network);
    if (engine->now < connection->link->cut_until)
        timer_set(engine, &connection->reset, link_arrival_without_jitter(connection->link, engine->now));
    else
        close_by_reset(connection);
}

/* The timer is not moved when a reply comes, so it may fire with nothing overdue. */
static void check_timeout(void *owner)
{
    Connection *connection = owner;
    Engine *engine = engine_of(connection->network);
    Micros deadline = NEVER;
    for (const Exchange *sent = connection->first_unanswered; sent != NULL; sent = sent->next_unanswered)
        deadline = MIN(deadline, sent->deadline);
    if (deadline <= engine->now)
        close_by_reset(connection);
    else if (deadline != NEVER)
        timer_set(engine, &connection->timeout, deadline);
}

static void break_connection(Connection *connection)
{
    Engine *engine = engine_of(connection->network);
    if (connection->open && !connection->broken)
        timer_set(engine, &connection->reset,
                  MAX(link_arrival(connection->link, engine->now), connection->last_reply_arrival));
    connection->broken = true;
}

void network_reset_broker(Network *network, int broker)
{
    for (const GList *place = network->connections.head; place != NULL; place = place->next)
        if (((Connection *)place->data)->broker == broker)
            break_connection(place->data);
}

Connection *connection_open(Network *network, Link *link, int broker, Peer peer)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){.network = network,
                               .link = link,
                               .broker = broker,
                               .peer = peer,
                               .place = {.data = connection},
                               .users = 1,
                               .open = true,
                               .is_connecting = true};
    if (link->jitter != 0)
        connection->handshake = link_draw_connection_delay(link);
    timer_init(&connection->timeout, check_timeout, connection, &link->pause);
    timer_init(&connection->reset, reset_arrived, connection, &link->pause);
    g_queue_push_tail_link(&network->connections, &connection->place);
    if (!network->server.is_up(network->server.context, broker))
        break_connection(connection);
    return connection;
}

bool connection_is_idle(const Connection *connection)
{
    return connection->first_unanswered == NULL;
}

int connection_unanswered(const Connection *connection)
{
    return connection->unanswered;
}

static inline int64_t commits_in(const Exchange *exchange)
{
    return exchange->request.api == API_OFFSET_COMMIT ? exchange->folded + 1 : 0;
}

/* Only the commit that is being served has lost any of those that were folded into it. */
static Micros time_to_serve(const Connection *connection, Micros write)
{
    const Exchange *serving = connection->serving;
    if (commits_in(serving) == 0 || !serving->is_taken_up || !timer_is_set(&serving->timer))
        return commits_in(serving) * write;
    return serving->timer.due - engine_of(connection->network)->now +
           (serving->folded - MAX(connection->run.count - 1, 0)) * write;
}

Micros connection_commit_backlog(const Connection *connection, Micros write)
{
    if (connection->serving == NULL || connection->broken)
        return 0;
    const Exchange *next = connection->serving->next_unanswered;
    const Exchange *last = connection->last_unanswered;
    const int64_t waiting = next != NULL ? last->commits_before + commits_in(last) - next->commits_before : 0;
    return time_to_serve(connection, write) + waiting * write;
}

Micros connection_quiet_until(const Connection *connection, Micros write, Micros enough)
{
    if (connection->serving == NULL || connection->broken)
        return 0;
    for (const Exchange *sent = connection->first_unanswered; sent != connection->serving->next_unanswered;
         sent = sent->next_unanswered)
        if (commits_in(sent) == 0)
            return 0;
    Micros until = engine_of(connection->network)->now + time_to_serve(connection, write);
    Micros deadline = connection->serving->deadline;
    for (const Exchange *sent = connection->serving->next_unanswered;
         sent != NULL && commits_in(sent) > 0 && until < enough; sent = sent->next_unanswered) {
        until += commits_in(sent) * write;
        deadline = until > sent->deadline ? MIN(deadline, sent->deadline) : deadline;
    }
    return MIN(until, deadline);
}

Exchange *connection_last_unserved(const Connection *connection)
{
    return connection_is_idle(connection) || connection->last_unanswered->is_taken_up
               ? NULL
               : connection->last_unanswered;
}

/* An exchange that a dead broker swallows stays on the client's list of unanswered ones, and so stays whole,
 * until the client closes the connection. */
static void swallow(Exchange *exchange)
{
    if (exchange->connection->open)
        exchange_queue_push(&exchange->connection->waiting, exchange);
    else
        exchange_release(exchange);
}

static void serve(void *owner)
{
    Exchange *exchange = owner;
    const Server *server = &exchange->network->server;
    exchange->is_taken_up = true;
    if (exchange->connection->broken) {
        swallow(exchange);
        return;
    }
    const Micros wait = race_watch_request(exchange->network->world->races, &exchange->request);
    if (wait > 0)
        exchange_delay(exchange, wait, serve);
    else
        server->serve(server->context, exchange);
}

static void request_arrived(void *owner)
{
    Exchange *exchange = owner;
    Connection *connection = exchange->connection;
    const Server *server = &exchange->network->server;
    const Micros now = engine_of(exchange->network)->now;
    if (now < connection->link->cut_until) {
        schedule(exchange, link_arrival_without_jitter(connection->link, now), request_arrived, NULL);
        return;
    }
    connection->is_connecting = false;
    if (!server->is_up(server->context, connection->broker))
        break_connection(connection);
    if (connection->serving != NULL) {
        swallow(exchange);
        return;
    }
    connection->serving = exchange;
    serve(exchange);
}

void connection_prefetch(const Connection *connection)
{
    prefetch_object(connection, sizeof *connection);
}

static inline void enter_unanswered(Connection *connection, Exchange *exchange, Micros deadline)
{
    Engine *engine = engine_of(connection->network);
    SIM_ASSERT(engine, connection->open && exchange->connection == NULL);
    connection->users++;
    connection->unanswered++;
    exchange->is_taken_up = false;
    exchange->connection = connection;
    exchange->link = connection->link;
    exchange->peer = connection->peer;
    exchange->broker = connection->broker;
    exchange->deadline = deadline;
    exchange->next_unanswered = NULL;
    exchange->commits_before =
        connection->first_unanswered != NULL
            ? connection->last_unanswered->commits_before + commits_in(connection->last_unanswered)
            : 0;
    *(connection->first_unanswered != NULL ? &connection->last_unanswered->next_unanswered
                                           : &connection->first_unanswered) = exchange;
    connection->last_unanswered = exchange;
    timer_set_by(engine, &connection->timeout, exchange->deadline);
}

static inline void send_request_to_arrive(Connection *connection, Exchange *exchange, Micros arrival)
{
    connection->last_request_arrival = MAX(arrival, connection->last_request_arrival);
    connection->handshake = 0;
    schedule(exchange, connection->last_request_arrival, request_arrived, NULL);
}

void connection_send(Connection *connection, Exchange *exchange, Micros timeout)
{
    enter_unanswered(connection, exchange, engine_of(connection->network)->now + MAX(timeout, 1));
    send_request_to_arrive(connection, exchange, draw_arrival(exchange) + connection->handshake);
}

void connection_resume_request(Connection *connection, Exchange *exchange, Micros deadline, Micros arrival)
{
    enter_unanswered(connection, exchange, deadline);
    send_request_to_arrive(connection, exchange, arrival);
}

void connection_resume_serving(Connection *connection, Exchange *exchange, Micros deadline)
{
    SIM_ASSERT(engine_of(connection->network), connection->serving == NULL);
    enter_unanswered(connection, exchange, deadline);
    exchange->is_taken_up = true;
    connection->serving = exchange;
}

bool connection_is_at_rest(const Connection *connection, int broker)
{
    return connection->broker == broker && !connection->broken && !connection->is_connecting &&
           connection_is_idle(connection);
}

static void forget_unanswered(Connection *connection, const Exchange *exchange)
{
    Exchange *previous = NULL;
    connection->unanswered--;
    for (Exchange *sent = connection->first_unanswered; sent != exchange; sent = sent->next_unanswered)
        previous = sent;
    *(previous != NULL ? &previous->next_unanswered : &connection->first_unanswered) =
        exchange->next_unanswered;
    if (connection->last_unanswered == exchange)
        connection->last_unanswered = previous;
    SIM_ASSERT_COSTLY(engine_of(connection->network),
                      (connection->unanswered == 0) == connection_is_idle(connection));
}

static void reply_arrived(void *owner)
{
    Exchange *exchange = owner;
    Connection *connection = exchange->connection;
    const Micros now = engine_of(exchange->network)->now;
    if (!connection->open) {
        exchange_release(exchange);
    } else if (now < connection->link->cut_until) {
        schedule(exchange, link_arrival_without_jitter(connection->link, now), reply_arrived,
                 &connection->link->pause);
    } else {
        forget_unanswered(connection, exchange);
        connection->peer.received(connection->peer.context, exchange);
    }
}

void connection_resume_reply(Connection *connection, Exchange *exchange, Micros deadline, Micros arrival)
{
    enter_unanswered(connection, exchange, deadline);
    exchange->is_taken_up = true;
    connection->last_reply_arrival = MAX(arrival, connection->last_reply_arrival);
    schedule(exchange, connection->last_reply_arrival, reply_arrived, &connection->link->pause);
}

void exchange_reply(Exchange *exchange, KafkaError error)
{
    Connection *connection = exchange->connection;
    const Micros now = engine_of(exchange->network)->now;
    SIM_ASSERT(engine_of(exchange->network), connection->serving == exchange);
    exchange->reply.error = error;
    if (connection->broken) {
        swallow(exchange);
        return;
    }
    const Micros arrival = draw_arrival(exchange);
    connection->last_reply_arrival = MAX(arrival, connection->last_reply_arrival);
    schedule(exchange, connection->last_reply_arrival, reply_arrived, &connection->link->pause);
    connection->serving = exchange_queue_pop(&connection->waiting);
    if (connection->serving != NULL)
        schedule(connection->serving, now, serve, NULL);
}

void exchange_send_reply(void *owner)
{
    Exchange *exchange = owner;
    exchange_reply(exchange, exchange->reply.error);
}
