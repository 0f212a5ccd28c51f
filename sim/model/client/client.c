/* A client's life, and its plumbing to the network, the trace and the application. */
#include "engine/assertion.h"
#include "engine/prefetch.h"
#include "model/client/commit_folding.h"
#include "model/client/driver.h"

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

int64_t client_failed_commits(const Client *client)
{
    return client->failed_commits;
}

void client_trace_failed_commits(Client *client, KafkaError error, int64_t count)
{
    client->failed_commits += count;
    if (count > 0)
        client_trace(client,
                     &(TraceEvent){.kind = TRACE_COMMIT_FAILED, .error = error, .repeats = count - 1});
}

Micros client_call_listener(Client *client, TraceKind kind, const PartitionList *partitions)
{
    if (partition_list_count(partitions) > 0)
        client_interrupt(client, ASSUMED_IN_POLL);
    client_trace(client, &(TraceEvent){.kind = kind, .partitions = partitions});
    return client->listener.rebalanced(client->listener.context, kind, partitions);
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
    SIM_ASSERT(client->world->engine, connection != NULL);
    SIM_ASSERT(client->world->engine, !client->rest.is_on || connection != client->directory.coordinator);
    if (client->rest.resending != NULL) {
        rest_resend(client, exchange, timeout);
        return;
    }
    if (G_UNLIKELY(client->skip.terms.fate == COMMITS_QUEUED) && exchange->request.api != API_OFFSET_COMMIT &&
        connection == client->directory.coordinator)
        client_send_skipped_commits(client);
    if (exchange->request.api == API_HEARTBEAT || exchange->request.api == API_CONSUMER_GROUP_HEARTBEAT)
        rest_note_heartbeat(client);
    connection_send(connection, exchange, timeout);
    if (client->world->sink.wants_messages)
        trace_message(client, TRACE_REQUEST, exchange);
}

bool client_send_or_fold(Client *client, Exchange *commit)
{
    SIM_ASSERT(client->world->engine,
               client->directory.coordinator != NULL && commit->request.api == API_OFFSET_COMMIT);
    Connection *coordinator = client->directory.coordinator;
    Exchange *last = connection_last_unserved(coordinator);
    const Micros timeout = client->settings->request_timeout;
    const int length =
        client->folds_commit_at == client_now(client) ? INT_MAX : connection_unanswered(coordinator);
    client->folds_commit_at = NEVER;
    if (!commit_may_fold(last, length, commit)) {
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
    /* An error that stands in for a lost reply has no connection, as that is forgotten already. */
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
    return (Peer){client, client->driver->client_size, client->driver->receive, directory_connection_reset};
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
    if (client->driver->note_pause != NULL)
        client->driver->note_pause(client);
}

static void cluster_changed(void *client)
{
    note_path_change(client, ASSUMED_LEADERS);
}

/* A client without an id makes one up, whose number counts the consumers of its process
 * (ConsumerConfig.maybeOverrideClientId). */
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
    prefetch_object(client, client->driver->client_size);
    __builtin_prefetch(client->link);
    if (client->directory.coordinator != NULL)
        connection_prefetch(client->directory.coordinator);
}

static const Driver *driver_of(const ConsumerSpec *spec)
{
    return spec->release.family->driver;
}

bool client_fast_forwards(const ConsumerSpec *spec)
{
    return driver_of(spec)->fast_forward != NULL;
}

bool client_rests_as_a_rule(const ConsumerSpec *spec)
{
    return client_fast_forwards(spec) && driver_of(spec)->fast_forward->rests_as_a_rule &&
           !(spec->settings.group_protocol == PROTOCOL_CONSUMER && spec_matches_own_pattern(spec));
}

bool client_sleeps_through_empty_fetch(const ConsumerSpec *spec, Micros poll_timeout)
{
    const DriverFastForward *driver = driver_of(spec)->fast_forward;
    return driver != NULL && driver->sleeps_through_empty_fetch != NULL &&
           driver->sleeps_through_empty_fetch(spec, poll_timeout);
}

Client *client_new(Cluster *cluster, Link *link, int consumer, const ConsumerSpec *spec, RandomKey key,
                   ClientListener listener)
{
    const Driver *driver = driver_of(spec);
    RUN_ASSERT(driver->client_size >= sizeof(Client) && driver->holding_size >= sizeof(Holding));
    Client *client = g_malloc0(driver->client_size);
    *client = (Client){.world = cluster->world,
                       .cluster = cluster,
                       .link = link,
                       .spec = spec,
                       .settings = race_watch_settings(cluster->world->races, &spec->settings),
                       .behaviour = &spec->behaviour,
                       .driver = driver,
                       .listener = listener,
                       .consumer = consumer,
                       .group = scenario_group_of(cluster->world->scenario, spec, consumer),
                       .jitter = {.key = key},
                       .folds_commit_at = NEVER,
                       .commit_offsets = g_array_new(FALSE, FALSE, sizeof(PartitionOffset)),
                       .watcher = {.changed = cluster_changed, .context = client}};
    client->client_id = choose_client_id(client);
    joining_init(client);
    link_timer_init(link, &client->wake, call_resume, client, "application");
    client->wake.prefetch = client_prefetch;
    cluster_watch(cluster, &client->watcher);
    holdings_init(client);
    directory_init(client);
    client->driver->start(client);
    return client;
}

void client_free(Client *client)
{
    rest_clear(client);
    skip_clear(client);
    timer_cancel(client->world->engine, &client->wake);
    client->driver->clear(client);
    cluster_unwatch(client->cluster, &client->watcher);
    exchange_queue_release(&client->inbox);
    directory_clear(client);
    joining_clear(client);
    holdings_clear(client);
    g_array_unref(client->commit_offsets);
    g_free(client);
}
