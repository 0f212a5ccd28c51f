/* A client's life, and its plumbing to the network, the trace and the application. */
#include "engine/prefetch.h"
#include "model/client/commit_folding.h"
#include "model/client/internal.h"

void client_trace(const Client *client, TraceEvent *event)
{
    event->group = client->group;
    event->consumer = client->consumer;
    event->release = client->spec->release;
    world_trace(client->world, event);
}

void client_trace_error(const Client *client, Api api, KafkaError error)
{
    client_trace(client, &(TraceEvent){.kind = TRACE_CLIENT_ERROR, .api = api, .error = error});
}

void client_trace_failed_commits(const Client *client, KafkaError error, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        client_trace(client, &(TraceEvent){.kind = TRACE_COMMIT_FAILED, .error = error});
}

int client_group(const Client *client)
{
    return client->group;
}

Exchange *client_request(Client *client, Api api)
{
    return exchange_new(&client->cluster->network, &(Request){.api = api,
                                                              .group = client->group,
                                                              .consumer = client->consumer,
                                                              .identity = client->membership.identity});
}

static void trace_message(const Client *client, TraceKind kind, const Exchange *exchange)
{
    const bool is_reply = kind == TRACE_REPLY;
    const Api api = exchange->request.api;
    const bool joined = is_reply && (api == API_JOIN_GROUP || api == API_CONSUMER_GROUP_HEARTBEAT) &&
                        exchange->reply.generation > 0 && exchange->reply.error == ERROR_NONE;
    const bool has_generation = api == API_SYNC_GROUP || api == API_HEARTBEAT || api == API_OFFSET_COMMIT ||
                                api == API_CONSUMER_GROUP_HEARTBEAT;
    client_trace(client, &(TraceEvent){.kind = kind,
                                       .api = api,
                                       .broker = exchange->broker,
                                       .error = is_reply ? exchange->reply.error : ERROR_NONE,
                                       .generation = joined ? exchange->reply.generation
                                                     : has_generation && !is_reply
                                                         ? exchange->request.identity.generation
                                                         : NO_GENERATION});
}

void client_send(Client *client, Connection *connection, Exchange *exchange, Micros timeout)
{
    connection_send(connection, exchange, timeout);
    if (client->world->sink.wants_messages)
        trace_message(client, TRACE_REQUEST, exchange);
}

bool client_send_or_fold(Client *client, Exchange *commit)
{
    Connection *coordinator = client->directory.coordinator;
    Exchange *last = connection_last_unserved(coordinator);
    const Micros timeout = client->settings->request_timeout;
    if (!commit_may_fold(last, connection_unanswered(coordinator), commit)) {
        client_send(client, coordinator, commit, timeout);
        return false;
    }
    commit_fold(last, commit);
    last->deadline = client_now(client) + MAX(timeout, 1);
    if (client->world->sink.wants_messages)
        trace_message(client, TRACE_REQUEST, last);
    exchange_release(commit);
    return true;
}

void client_retry_later(Client *client, Backoff *backoff)
{
    backoff_fail(backoff, client_now(client), client->settings->retry_backoff,
                 client->settings->retry_backoff_max, &client->jitter);
}

static void dispatch(Client *client, Exchange *exchange)
{
    const Api api = exchange->request.api;
    if (api == API_METADATA || api == API_FIND_COORDINATOR) {
        directory_received(client, exchange);
        return;
    }
    /* A stand-in for a lost request has no connection, which is then already forgotten. */
    if (error_means_wrong_coordinator(exchange->reply.error) && exchange->connection != NULL &&
        exchange->connection == client->directory.coordinator)
        coordinator_forget(client, api, exchange->reply.error);
    client->driver->handle_reply(client, exchange);
}

void client_read_network(Client *client)
{
    for (Exchange *exchange; (exchange = exchange_queue_pop(&client->inbox)) != NULL;) {
        if (client->world->sink.wants_messages)
            trace_message(client, TRACE_REPLY, exchange);
        dispatch(client, exchange);
        exchange_release(exchange);
    }
}

Peer client_peer(Client *client)
{
    return (Peer){client, sizeof *client, client->driver->receive, directory_connection_reset};
}

static void note_path_change(Client *client, Assumption ended)
{
    client_interrupt(client, ended);
    fetches_replan(client);
    client->driver->stir(client);
}

void client_note_link_change(Client *client)
{
    note_path_change(client, ASSUMED_LINK);
}

void client_note_pause(Client *client)
{
    client->driver->note_pause(client);
}

MemberId client_make_member_id(const Client *client)
{
    return group_new_member_id(&client->cluster->groups[client->group]);
}

static void cluster_changed(void *client)
{
    note_path_change(client, ASSUMED_LEADERS);
}

/* The number counts the consumers of one JVM (ConsumerConfig.maybeOverrideClientId). */
static const char *choose_client_id(const Client *client)
{
    const Scenario *scenario = client->world->scenario;
    const int number = scenario->consumers[client->consumer].thread + 1;
    if (client->settings->client_id[0] != '\0')
        return world_expand(client->world, client->settings->client_id, client->consumer);
    g_autofree char *generated =
        client->behaviour->client_id_names_group
            ? g_strdup_printf("consumer-%s-%d", scenario->groups[client->group].name, number)
            : g_strdup_printf("consumer-%d", number);
    return g_string_chunk_insert_const(client->world->names, generated);
}

void client_prefetch(void *owner)
{
    const Client *client = owner;
    prefetch_object(client, sizeof *client);
    __builtin_prefetch(client->link);
    if (client->directory.coordinator != NULL)
        connection_prefetch(client->directory.coordinator);
}

static const Driver *driver_of(const ConsumerSpec *spec)
{
    return spec->behaviour.has_main_thread ? &RDKAFKA_DRIVER : &JAVA_DRIVER;
}

bool client_fast_forwards(const ConsumerSpec *spec)
{
    return driver_of(spec)->fast_forward != NULL;
}

Client *client_new(Cluster *cluster, Link *link, int consumer, const ConsumerSpec *spec, RandomKey key,
                   ClientListener listener)
{
    Client *client = g_new(Client, 1);
    *client = (Client){.world = cluster->world,
                       .cluster = cluster,
                       .link = link,
                       .spec = spec,
                       .settings = &spec->settings,
                       .behaviour = &spec->behaviour,
                       .driver = driver_of(spec),
                       .listener = listener,
                       .consumer = consumer,
                       .group = scenario_group_of(cluster->world->scenario, spec, consumer),
                       .jitter = {.key = key},
                       .watcher = {.changed = cluster_changed, .context = client}};
    client->client_id = choose_client_id(client);
    client->membership =
        (Membership){.identity = {NO_MEMBER_ID, NO_GENERATION,
                                  world_expand(client->world, spec->settings.instance_id, consumer)},
                     .rejoin_needed = true,
                     .reason = JOIN_SUBSCRIBED,
                     .sticky_generation = NO_GENERATION,
                     .cooperative_generation = NO_GENERATION};
    timer_init(&client->wake, client_resume, client, &link->pause);
    client->wake.prefetch = client_prefetch;
    cluster_watch(cluster, &client->watcher);
    holdings_init(client);
    directory_init(client);
    client->driver->start(client);
    return client;
}

static void membership_clear(Membership *membership)
{
    partition_list_unref(membership->assignment);
    partition_list_unref(membership->reconciling);
    partition_list_unref(membership->acknowledged);
    partition_list_unref(membership->watched_topics);
    partition_list_unref(membership->sticky_memory);
    g_clear_pointer(&membership->roster, g_array_unref);
}

void client_free(Client *client)
{
    skip_clear(client);
    timer_cancel(client->world->engine, &client->wake);
    client->driver->clear(client);
    cluster_unwatch(client->cluster, &client->watcher);
    exchange_queue_release(&client->inbox);
    directory_clear(client);
    membership_clear(&client->membership);
    holdings_clear(client);
    g_free(client);
}
