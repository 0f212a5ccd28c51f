/* What waits behind a parked fetch. The coordinator has a connection of its own, so the group's requests
 * never do. */
#include "model/client/java/java.h"
#include "model/client/parked_fetches.h"

/* The client asks a broker that it is connected to, even a busy one, rather than open another connection. It
 * prefers one with nothing in flight, and otherwise begins at a random one (NetworkClient.leastLoadedNode).
 */
Micros connections_free_at(const Client *client)
{
    const int brokers = client->cluster->spec->brokers;
    Micros chosen = 0;
    for (int i = 0; i < brokers; i++) {
        const int broker = (client->directory.bootstrap_broker + i) % brokers;
        if (client->fetcher.sources[broker].holdings == NULL || !client->cluster->brokers[broker].up)
            continue;
        const Micros free_at = parked_fetch_ends(client, broker) - client->link->latency;
        if (free_at <= client_now(client))
            return 0;
        chosen = chosen != 0 ? chosen : free_at;
    }
    return chosen;
}

void connections_note_skip_end(Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++) {
        const Micros ends = parked_fetch_would_end(client, fetcher->busy_brokers[i]) + client->link->latency;
        java_of(client)->skipped_fetches_end = MAX(java_of(client)->skipped_fetches_end, ends);
    }
}

/* The last request of each fetch session waits behind the fetch before it (AbstractFetch.close). */
Micros connections_closed_at(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    if (!java_of(client)->behaviour.closes_fetch_sessions)
        return 0;
    Micros last = java_of(client)->skipped_fetches_end;
    for (int i = 0; i < fetcher->busy_count; i++) {
        const FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        last = MAX(last, source->in_flight ? source->received_at : 0);
    }
    return last;
}
