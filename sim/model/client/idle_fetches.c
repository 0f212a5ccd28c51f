#include "model/client/idle_fetches.h"

#include "model/client/driver.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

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

Micros idle_fetches_cycle(const Client *client, const Link *link, bool by_timer)
{
    return wait_in_vain(client) + 2 * link->latency +
           (by_timer && link->jitter != 0 ? jitter_mean(JITTER_CLIENT_TIMER) : 0);
}

static Micros draw_drift(const Client *client, int source, int64_t cycles, bool by_timer)
{
    const double variance_us2 = 2 * jitter_spread_of_first(JITTER_ROUTINE_MESSAGE, 1).variance_us2 +
                                (by_timer ? jitter_spread_of_first(JITTER_CLIENT_TIMER, 1).variance_us2 : 0);
    const double share =
        random_uniform(random_bits(client->jitter.key, (uint64_t)source), (uint64_t)client_now(client));
    return (Micros)(gsl_cdf_ugaussian_Pinv(share) * sqrt((double)cycles * variance_us2));
}

void idle_fetches_advance(Client *client, const Link *link, bool by_timer)
{
    Fetcher *fetcher = &client->fetcher;
    const Micros cycle = idle_fetches_cycle(client, link, by_timer);
    for (int i = 0; i < fetcher->busy_count; i++) {
        FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        if (!source->in_flight || source->received_at >= client_now(client))
            continue;
        const int64_t cycles = (client_now(client) - source->received_at) / cycle + 1;
        const Micros drift = link->jitter != 0 ? draw_drift(client, i, cycles, by_timer) : 0;
        source->received_at =
            idle_fetches_next_answer(source->received_at + drift, cycle, client_now(client));
        source->answered_at = source->received_at - link->latency;
        source->reaches_broker_at = source->answered_at - wait_in_vain(client);
    }
}
