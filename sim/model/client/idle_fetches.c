#include "model/client/idle_fetches.h"

#include "model/client/driver.h"

/* An empty answer takes a millisecond at least, as in fetches.c. */
static Micros wait_in_vain(const Client *client)
{
    return MAX(client->settings->fetch_min_bytes > 0 ? client->settings->fetch_max_wait : 0, MILLISECOND);
}

Micros idle_fetches_last_until(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    Micros first_record = NEVER;
    for (guint i = 0; i < fetcher->holdings->len; i++) {
        const Holding *holding = fetcher_holding(fetcher, i);
        if (!holding->requested || holding_is_buffered(holding) || holding->broker == NO_BROKER ||
            !fetcher->sources[holding->broker].in_flight)
            return 0;
        first_record = MIN(first_record, holding->available_at);
    }
    for (int i = 0; i < fetcher->busy_count; i++) {
        const FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        if (source->in_flight &&
            (source->holdings->len == 0 || source->error != ERROR_NONE || source->backoff.failures > 0 ||
             source->answered_at != source->reaches_broker_at + wait_in_vain(client) ||
             source->received_at <= client_now(client)))
            return 0;
    }
    return first_record == NEVER ? NEVER
                                 : first_record - 2 * (wait_in_vain(client) + 2 * client->link->latency);
}

void idle_fetches_advance(Client *client, Micros latency, Micros delay)
{
    Fetcher *fetcher = &client->fetcher;
    const Micros cycle = delay + wait_in_vain(client) + 2 * latency;
    for (int i = 0; i < fetcher->busy_count; i++) {
        FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        if (!source->in_flight || source->received_at >= client_now(client))
            continue;
        source->received_at = micros_align_up(client_now(client), source->received_at, cycle);
        source->answered_at = source->received_at - latency;
        source->reaches_broker_at = source->answered_at - wait_in_vain(client);
    }
}
