/* The search for the coordinator, and the connection to it (serve, coord_query). */
#include "model/client/rdkafka/rdkafka.h"

#define ASK_AGAIN_WHEN_UNKNOWN (500 * MILLISECOND)
#define ASK_AGAIN_WHEN_UNREACHABLE SECOND

/* Each wait is 75% to 150% of a length that doubles (rd_kafka_broker_update_reconnect_backoff). */
void route_reconnect_later(Client *client, Backoff *backoff)
{
    const ClientSettings *settings = client->settings;
    const Micros now = client_now(client);
    if (backoff->failures == 0 || backoff->until < now - settings->reconnect_backoff_max)
        *backoff = (Backoff){.until = now};
    while (backoff->until <= now) {
        const Micros grown =
            MIN(settings->reconnect_backoff << MIN(backoff->failures, 22), settings->reconnect_backoff_max);
        const Micros wait =
            micros_round((double)grown * (0.75 + 0.75 * random_next_uniform(&client->jitter)));
        backoff->until += MAX(MIN(wait, settings->reconnect_backoff_max), 10 * MILLISECOND);
        backoff->failures++;
    }
}

void route_serve(Client *client)
{
    Route *route = &rdkafka_of(client)->route;
    if (route_is_up(client)) {
        route->reconnect = (Backoff){0};
    } else if (!client->directory.finding) {
        coordinator_ensure(client);
        if (client->directory.finding)
            route->asked_at = client_now(client);
    }
}

Micros route_next_duty(const Client *client)
{
    const Directory *directory = &client->directory;
    if (directory->coordinator != NULL)
        return route_is_up(client) ? NEVER : rdkafka_of(client)->route.up_at;
    return directory->finding ? NEVER : directory->find_backoff.until;
}

void route_lost(Client *client, KafkaError why)
{
    Route *route = &rdkafka_of(client)->route;
    const bool was_up = client_now(client) >= route->up_at;
    if (why == ERROR_DISCONNECTED)
        route_reconnect_later(client, &route->reconnect);
    client->directory.find_backoff.until =
        was_up ? route->asked_at + ASK_AGAIN_WHEN_UNKNOWN
               : thread_next_tick(client, route->asked_at + ASK_AGAIN_WHEN_UNREACHABLE);
    thread_wake(client);
}

/* Another broker is tried at once, and the same one only after its back-off. Connecting takes a round trip.
 */
static void connect_to(Client *client, int broker)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    Route *route = &rdkafka->route;
    if (broker != route->broker) {
        route->broker = broker;
        route->reconnect = (Backoff){0};
        if (client->settings->group_protocol == PROTOCOL_CONSUMER)
            rdkafka->status.heartbeat_due = 0;
    }
    const Micros attempt = MAX(client_now(client), route->reconnect.until);
    route->up_at = link_arrival(client->link, link_arrival(client->link, attempt)) + 1;
}

void route_searched(Client *client, const Reply *reply)
{
    Route *route = &rdkafka_of(client)->route;
    Micros *next_search = &client->directory.find_backoff.until;
    if (reply->error == ERROR_DISCONNECTED && ++route->brokers_tried < client->cluster->spec->brokers)
        return;
    route->brokers_tried = 0;
    if (reply->error == ERROR_NONE) {
        connect_to(client, reply->coordinator);
    } else if (reply->error == ERROR_DISCONNECTED) {
        route_reconnect_later(client, &route->reconnect);
        *next_search = route->reconnect.until;
    } else {
        *next_search = thread_next_tick(client, route->asked_at + ASK_AGAIN_WHEN_UNKNOWN);
    }
}
