/* The search for the coordinator, and the connection to it. */
#include "model/client/generic/generic.h"

/* A broker serves one request of a connection at a time, and a fetch is parked until it has records. */
static bool is_behind_fetch(const Client *client)
{
    return traits_of(client)->fetch.shares_connection &&
           client->fetcher.sources[generic_of(client)->path.broker].in_flight;
}

void path_send(Client *client, Exchange *exchange, Micros timeout)
{
    CoordinatorPath *path = &generic_of(client)->path;
    SIM_ASSERT(client->world->engine, client->directory.coordinator != NULL);
    const Api api = exchange->request.api;
    if (traits_of(client)->join.alone_names_instance && (api == API_HEARTBEAT || api == API_OFFSET_COMMIT))
        exchange->request.identity.instance_id = NULL;
    if (path->behind_fetch.head != NULL || is_behind_fetch(client))
        exchange_queue_push(&path->behind_fetch, exchange);
    else
        client_send(client, client->directory.coordinator, exchange, timeout);
}

static bool wants_coordinator(Client *client)
{
    const MemberPhase phase = phase_of(client);
    if (phase == PHASE_OUTSIDE)
        return client->fatal == ERROR_NONE &&
               generic_has_reached(client, generic_of(client)->join.backoff.until);
    return phase < PHASE_LEAVING && !traits_of(client)->heartbeat.rejoins_at_any_error;
}

void path_serve(Client *client)
{
    CoordinatorPath *path = &generic_of(client)->path;
    while (path->behind_fetch.head != NULL && !is_behind_fetch(client))
        client_send(client, client->directory.coordinator, exchange_queue_pop(&path->behind_fetch),
                    client->settings->request_timeout);
    if (client->directory.coordinator == NULL && wants_coordinator(client) &&
        generic_has_reached(client, client->directory.find_backoff.until))
        coordinator_ensure(client);
}

void path_lost(Client *client, KafkaError why)
{
    retrier_note_loss(client, why);
    for (Exchange *held; (held = exchange_queue_pop(&generic_of(client)->path.behind_fetch)) != NULL;) {
        held->reply.error = ERROR_DISCONNECTED;
        exchange_queue_push(&client->inbox, held);
    }
    client_retry_later(client, &client->directory.find_backoff);
    generic_wake_at(client, client_now(client));
}

/* Each broker is asked before the search counts as failed. */
void path_searched(Client *client, const Reply *reply)
{
    CoordinatorPath *path = &generic_of(client)->path;
    if (reply->error == ERROR_DISCONNECTED && ++path->brokers_tried < client->cluster->spec->brokers)
        return;
    path->brokers_tried = 0;
    if (reply->error == ERROR_NONE && traits_of(client)->heartbeat.search_renews_poll)
        generic_of(client)->left_poll_at = client_now(client);
    if (reply->error == ERROR_NONE)
        path->broker = reply->coordinator;
    else if (phase_of(client) == PHASE_OUTSIDE)
        joiner_fail(client, API_FIND_COORDINATOR, reply->error);
    else
        client_retry_later(client, &client->directory.find_backoff);
}
