#include "model/client/directory.h"

#include "model/client/driver.h"

static Connection *bootstrap_connection(Client *client)
{
    Directory *directory = &client->directory;
    if (directory->bootstrap == NULL)
        directory->bootstrap = connection_open(&client->cluster->network, client->link,
                                               directory->bootstrap_broker, client_peer(client));
    return directory->bootstrap;
}

static Micros search_waits_until(const Client *client)
{
    return client->driver->search_waits_until != NULL ? client->driver->search_waits_until(client) : 0;
}

/* A request waits for one fetch only, which may end sooner than it was going to. */
static void refresh_metadata(void *owner)
{
    Client *client = owner;
    Directory *directory = &client->directory;
    SIM_ASSERT(client->world->engine, !directory->metadata_in_flight);
    if (client_now(client) < directory->metadata_held_until) {
        const Micros free_at = search_waits_until(client);
        directory->metadata_held_until = MIN(directory->metadata_held_until, free_at);
    }
    if (client_now(client) < directory->metadata_held_until) {
        timer_set(client->world->engine, &directory->metadata_timer, directory->metadata_held_until);
        return;
    }
    directory->metadata_held_until = NEVER;
    directory->metadata_in_flight = true;
    client_send(client, bootstrap_connection(client), client_request(client, API_METADATA),
                client->settings->request_timeout);
}

void metadata_request(Client *client)
{
    Directory *directory = &client->directory;
    if (!directory->metadata_in_flight)
        timer_set_by(client->world->engine, &directory->metadata_timer,
                     MAX(client_now(client), directory->metadata_backoff.until));
}

void metadata_request_now(Client *client)
{
    client->directory.metadata_backoff.until = 0;
    metadata_request(client);
}

int metadata_partitions(const Client *client, int topic)
{
    return traffic_partitions_at(&client->world->scenario->topics[topic].traffic,
                                 client->directory.topics_as_of);
}

bool metadata_is_fresh_for_join(Client *client)
{
    Directory *directory = &client->directory;
    if (client->spec->pattern == NULL)
        return true;
    if (directory->leadership == NULL || (client->behaviour->refreshes_before_pattern_join &&
                                          client_now(client) >= directory->metadata_backoff.until)) {
        directory->awaits_fresh_metadata = true;
        directory->metadata_backoff.failures = 0;
        metadata_request(client);
    }
    return !directory->awaits_fresh_metadata;
}

void metadata_match_pattern(Client *client)
{
    Directory *directory = &client->directory;
    if (!spec_matches_own_pattern(client->spec) || directory->leadership == NULL)
        return;
    directory->subscribed = pattern_topics_at(client->spec->pattern, directory->topics_as_of);
    directory->matched_at = client_now(client);
}

/* Updates that bring nothing new make the back-off grow (KIP-580). */
static void metadata_received(Client *client, Reply *reply)
{
    Directory *directory = &client->directory;
    SIM_ASSERT(client->world->engine, directory->metadata_in_flight);
    directory->metadata_in_flight = false;
    if (reply->error == ERROR_NONE && reply->leadership != directory->leadership)
        directory->metadata_backoff.failures = 0;
    client_retry_later(client, &directory->metadata_backoff);
    if (reply->error != ERROR_NONE) {
        metadata_request(client);
        return;
    }
    g_clear_pointer(&directory->leadership, g_rc_box_release);
    directory->leadership = g_steal_pointer(&reply->leadership);
    directory->topics_as_of = reply->topics_as_of;
    directory->awaits_fresh_metadata = false;
    timer_set(
        client->world->engine, &directory->metadata_timer,
        MAX(client_now(client) + client->settings->metadata_max_age, directory->metadata_backoff.until));
    holdings_route(client);
    client->driver->metadata_updated(client);
}

bool coordinator_ensure(Client *client)
{
    Directory *directory = &client->directory;
    if (directory->coordinator != NULL)
        return true;
    if (directory->finding || client_now(client) < directory->find_backoff.until)
        return false;
    const Micros free_at = directory->find_has_waited ? 0 : search_waits_until(client);
    directory->find_has_waited = free_at > client_now(client);
    if (directory->find_has_waited) {
        directory->find_backoff.until = free_at;
        return false;
    }
    directory->finding = true;
    client_send(client, bootstrap_connection(client), client_request(client, API_FIND_COORDINATOR),
                client->settings->request_timeout);
    return false;
}

void coordinator_reconnect(Client *client, int broker)
{
    SIM_ASSERT(client->world->engine, client->directory.coordinator == NULL && !client->directory.finding);
    client->directory.coordinator =
        connection_open(&client->cluster->network, client->link, broker, client_peer(client));
}

static void note_coordinator_lost(Client *client, Api api, KafkaError why)
{
    SIM_ASSERT(client->world->engine, client->directory.coordinator != NULL);
    client->directory.coordinator = NULL;
    client_interrupt(client, ASSUMED_COORDINATOR);
    client_trace_error(client, api, why);
    client->driver->coordinator_lost(client, why);
}

void coordinator_forget(Client *client, Api api, KafkaError why)
{
    Connection *connection = client->directory.coordinator;
    note_coordinator_lost(client, api, why);
    connection_close(connection);
}

void directory_connection_reset(void *context, Connection *connection)
{
    Client *client = context;
    Directory *directory = &client->directory;
    if (connection == directory->coordinator) {
        note_coordinator_lost(client, API_NONE, ERROR_DISCONNECTED);
        client->driver->stir(client);
    } else {
        directory->bootstrap = NULL;
        directory->bootstrap_broker = (directory->bootstrap_broker + 1) % client->cluster->spec->brokers;
    }
}

static void coordinator_received(Client *client, const Reply *reply)
{
    Directory *directory = &client->directory;
    SIM_ASSERT(client->world->engine, directory->finding && directory->coordinator == NULL);
    directory->finding = false;
    if (reply->error == ERROR_NONE)
        directory->coordinator =
            connection_open(&client->cluster->network, client->link, reply->coordinator, client_peer(client));
    client->driver->coordinator_searched(client, reply);
}

void directory_received(Client *client, Exchange *exchange)
{
    if (exchange->request.api == API_METADATA)
        metadata_received(client, &exchange->reply);
    else
        coordinator_received(client, &exchange->reply);
}

void directory_init(Client *client)
{
    Directory *directory = &client->directory;
    directory->bootstrap_broker =
        (int)(random_next_bits(&client->jitter) % (uint64_t)client->cluster->spec->brokers);
    directory->subscribed = client->spec->topics;
    directory->subscribed.count = client->spec->pattern != NULL ? 0 : client->spec->topics.count;
    directory->matched_at = directory->metadata_held_until = NEVER;
    timer_init(&directory->metadata_timer, refresh_metadata, client, &client->link->pause);
    metadata_request(client);
}

void directory_clear(Client *client)
{
    Directory *directory = &client->directory;
    timer_cancel(client->world->engine, &directory->metadata_timer);
    g_clear_pointer(&directory->bootstrap, connection_abandon);
    g_clear_pointer(&directory->coordinator, connection_abandon);
    g_clear_pointer(&directory->leadership, g_rc_box_release);
}
