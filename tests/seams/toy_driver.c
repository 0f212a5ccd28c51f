/* The toy client's driver: an eager member of a classic group, which does everything on one timer that ticks.
 */
#include "model/client/driver.h"
#include "toy_family.h"

#define TICK (10 * MILLISECOND)

typedef enum ToyStage { TOY_OUTSIDE, TOY_JOINING, TOY_STEADY } ToyStage;

typedef struct Toy {
    Client client;
    ToyBehaviour behaviour;
    Timer ticker;
    ToyStage stage;
    Micros join_at;
    Micros heartbeat_due;
    bool awaits_reply; /* the application's call does */
    BatchRange range;
    Batch batch;
} Toy;

static Toy *toy_of(Client *client)
{
    return (Toy *)client;
}

static void send_request(Client *client, Exchange *exchange)
{
    client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
}

/* It does not wait for the application, which may be in the midst of a batch. */
static void step_out(Client *client, JoinReason reason)
{
    g_autoptr(PartitionList) held = holdings_list(client);
    client->listener.catch_up(client->listener.context);
    client_call_listener(client, reason == JOIN_IDENTITY_LOST ? TRACE_LOST : TRACE_REVOKED, held);
    holdings_replace(client, NULL);
    client->membership.reason = reason;
    toy_of(client)->stage = TOY_OUTSIDE;
}

static void send_sync(Client *client, Reply *joined)
{
    Membership *membership = &client->membership;
    membership->identity.member_id = joined->member_id;
    membership->identity.generation = joined->generation;
    membership->assignor = joined->assignor;
    Exchange *sync = client_request(client, API_SYNC_GROUP);
    if (joined->roster != NULL && joining_assign(client, joined->roster) == ERROR_NONE)
        sync->request.roster = g_steal_pointer(&joined->roster);
    send_request(client, sync);
}

static void take_assignment(Client *client, const PartitionList *assignment)
{
    g_autoptr(PartitionList) assigned = partition_list_as_set(assignment);
    holdings_replace(client, assigned);
    client_call_listener(client, TRACE_ASSIGNED, assigned);
    toy_of(client)->stage = TOY_STEADY;
}

static void handle_reply(Client *client, Exchange *exchange)
{
    const Api api = exchange->request.api;
    const KafkaError error = exchange->reply.error;
    if (api == API_OFFSET_FETCH) {
        positions_received(client, exchange);
    } else if (api == API_OFFSET_COMMIT || api == API_LEAVE_GROUP) {
        client_trace_failed_commits(client, error, api == API_OFFSET_COMMIT && error != ERROR_NONE);
        toy_of(client)->awaits_reply = false;
    } else if (error != ERROR_NONE && (api != API_HEARTBEAT || toy_of(client)->stage == TOY_STEADY)) {
        client_trace_error(client, api, error);
        if (error == ERROR_UNKNOWN_MEMBER_ID)
            client->membership.identity = (Identity){NO_MEMBER_ID, NO_GENERATION, NULL};
        step_out(client, error == ERROR_UNKNOWN_MEMBER_ID ? JOIN_IDENTITY_LOST : JOIN_GROUP_REBALANCING);
    } else if (api == API_JOIN_GROUP) {
        send_sync(client, &exchange->reply);
    } else if (api == API_SYNC_GROUP) {
        take_assignment(client, exchange->reply.assignment);
    }
}

static void see_to_group(Client *client)
{
    Toy *toy = toy_of(client);
    const Micros now = client_now(client);
    if (toy->stage == TOY_OUTSIDE && now >= toy->join_at && client->directory.leadership != NULL) {
        toy->stage = TOY_JOINING;
        client_trace(client, &(TraceEvent){.kind = TRACE_JOINING, .reason = client->membership.reason});
        send_request(client, joining_request(client, subscription_new(client->spec->topics,
                                                                      &client->settings->assignors)));
    } else if (toy->stage == TOY_STEADY && now >= toy->heartbeat_due &&
               (client->call != CALL_NONE || toy->behaviour.heartbeats_during_work)) {
        toy->heartbeat_due = now + client->settings->heartbeat_interval;
        send_request(client, client_request(client, API_HEARTBEAT));
    }
    if (client->fetcher.unpositioned > 0)
        positions_look_up(client);
}

static void deliver(Client *client, Holding *holding, int64_t records)
{
    (void)client;
    holding->buffered_end += records;
}

static void fetch_from(Client *client, int broker)
{
    const FetchSource *source = &client->fetcher.sources[broker];
    if (source->in_flight && source->received_at <= client_now(client))
        fetches_collect(client, broker, deliver);
    if (source->in_flight)
        return;
    for (guint i = 0; i < source->holdings->len; i++)
        source_holding(source, i)->requested = source_holding(source, i)->position != NO_OFFSET;
    fetches_request(client, broker);
}

static void tick(void *owner)
{
    Client *client = owner;
    timer_set(client->world->engine, &toy_of(client)->ticker, client_now(client) + TICK);
    client_read_network(client);
    if (coordinator_ensure(client) && client->call != CALL_CLOSE)
        see_to_group(client);
    for (int i = 0; i < client->fetcher.busy_count; i++)
        fetch_from(client, client->fetcher.busy_brokers[i]);
    call_resume(client);
}

/* A batch is of one partition. */
static bool take_batch(Client *client)
{
    Toy *toy = toy_of(client);
    for (guint i = 0; i < client->fetcher.holdings->len && !client->fetcher.paused; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        if (!holding_is_buffered(holding))
            continue;
        const int64_t records = MIN(holding->buffered_end - holding->position,
                                    fetches_batch_limit(client, holding, holding->buffered_end));
        toy->range = (BatchRange){holding->partition, {holding->position, holding->position + records}};
        toy->batch = (Batch){records, 1, &toy->range};
        holding->position += records;
        return true;
    }
    toy->batch = (Batch){0};
    return false;
}

static void continue_call(Client *client)
{
    const ClientListener *listener = &client->listener;
    const Call call = client->call;
    const bool has_timed_out = client->return_when_empty && client_now(client) >= client->poll_deadline;
    if (call == CALL_NONE ||
        (call == CALL_POLL ? !take_batch(client) && !has_timed_out : toy_of(client)->awaits_reply))
        return;
    client->call = CALL_NONE;
    if (call == CALL_POLL)
        listener->polled(listener->context, &toy_of(client)->batch);
    else if (call == CALL_COMMIT)
        listener->committed(listener->context, client->commit_error);
    else
        listener->closed(listener->context);
}

static void commit_async(Client *client, OffsetList offsets)
{
    if (client->directory.coordinator != NULL && client->fetcher.holdings->len > 0)
        send_request(client, positions_commit_of(client, offsets));
}

static void begin_commit(Client *client, OffsetList offsets)
{
    toy_of(client)->awaits_reply = client->directory.coordinator != NULL && client->fetcher.holdings->len > 0;
    commit_async(client, offsets);
}

/* Its buffer is no more than the holdings' `buffered_end`. */
static void before_seek(Client *client G_GNUC_UNUSED, Holding *holding G_GNUC_UNUSED)
{
}

static void begin_close(Client *client)
{
    step_out(client, JOIN_SUBSCRIBED);
    toy_of(client)->awaits_reply = client->directory.coordinator != NULL;
    if (toy_of(client)->awaits_reply)
        send_request(client, client_request(client, API_LEAVE_GROUP));
}

static void receive(void *context, Exchange *exchange)
{
    Client *client = context;
    exchange_queue_push(&client->inbox, exchange);
}

static void start(Client *client)
{
    Toy *toy = toy_of(client);
    behaviour_raise_flags(TOY_FAMILY.own_behaviours, client->spec->release, &toy->behaviour);
    toy->join_at = client_now(client) + client->settings->own[TOY_JOIN_DELAY].length;
    timer_init(&toy->ticker, tick, client, &client->link->pause);
    timer_set(client->world->engine, &toy->ticker, client_now(client));
}

static void clear(Client *client)
{
    timer_cancel(client->world->engine, &toy_of(client)->ticker);
}

/* The next tick sees all news by itself. */
static void ignore(Client *client)
{
    (void)client;
}

static void ignore_search(Client *client, const Reply *reply)
{
    (void)client;
    (void)reply;
}

static void ignore_loss(Client *client, KafkaError why)
{
    (void)client;
    (void)why;
}

const Driver TOY_DRIVER = {.client_size = sizeof(Toy),
                           .holding_size = sizeof(Holding),
                           .start = start,
                           .clear = clear,
                           .receive = receive,
                           .handle_reply = handle_reply,
                           .metadata_updated = ignore,
                           .coordinator_searched = ignore_search,
                           .coordinator_lost = ignore_loss,
                           .begin_commit = begin_commit,
                           .commit_async = commit_async,
                           .before_seek = before_seek,
                           .begin_close = begin_close,
                           .continue_call = continue_call,
                           .stir = ignore};
