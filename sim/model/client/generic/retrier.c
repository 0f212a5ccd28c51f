/* A library that does not seek a coordinator whose broker is gone, but tries that broker again.
 *
 * Its retrier is wrapped round all its fetching. A heartbeat or a commit that fails therefore stops every
 * loop, and after a back-off they start again, until the next one fails. After the last retry the client
 * crashes. It cannot leave the group, so it comes back as a new member beside its old id. Only a rebalance
 * starts the count of retries afresh. */
#include "model/client/generic/generic.h"

/* From the hand-over of a broker that stops in good order until it closes its connections, as measured. */
#define BROKER_LINGERS (250 * MILLISECOND)

/* Such a broker tells those who fetch from it that their partitions have moved, and anyone who asks in time
 * that the group has. For either they join again. */
void retrier_note_loss(Client *client, KafkaError why)
{
    Generic *generic = generic_of(client);
    const int broker = generic->path.broker;
    if (!generic->traits.heartbeat.retries_same_broker || why != ERROR_DISCONNECTED ||
        phase_of(client) != PHASE_STEADY || client->cluster->brokers[broker].up)
        return;
    const bool has_crashed = timer_is_set(&client->cluster->brokers[broker].fence);
    const GPtrArray *fetched = client->fetcher.sources[broker].holdings;
    generic->retrier.state =
        has_crashed || fetched == NULL || fetched->len == 0 ? RETRIER_TRYING : RETRIER_OFF;
    generic->retrier.told_until = has_crashed ? 0 : client_now(client) + BROKER_LINGERS;
}

static void stop_loops(Client *client, bool has_failed)
{
    Retrier *retrier = &generic_of(client)->retrier;
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    retrier->state = RETRIER_STOPPING;
    retrier->has_failed = has_failed;
    generic_wake_at(client, client_now(client));
}

/* A heartbeat that fails ends its batch, and so each batch that waits gets no further than one record. */
static void cut_batches(Client *client)
{
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        const bool is_waiting = holding->handler == HANDLER_IDLE;
        handlers_drop(client, holding, is_waiting ? client->settings->max_poll_records : 0);
    }
}

bool retrier_takes_failure(Client *client)
{
    const Generic *generic = generic_of(client);
    if (generic->retrier.state == RETRIER_OFF || client_now(client) < generic->retrier.told_until)
        return false;
    if (generic->retrier.state == RETRIER_TRYING)
        stop_loops(client, true);
    if (client_now(client) >= generic->pulse.due)
        cut_batches(client);
    return true;
}

static bool has_any_broker(const Client *client)
{
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++)
        if (client->cluster->brokers[broker].up)
            return true;
    return false;
}

/* The fetch that is cut off only has its broker dropped, for which the loops are set up anew. The metadata
 * that follows a failure brings that broker back, for as long as it leads partitions. */
void retrier_note_broken_fetch(Client *client)
{
    Retrier *retrier = &generic_of(client)->retrier;
    if (retrier->state != RETRIER_TRYING)
        return;
    if (retrier->backoff.failures > 0 || !has_any_broker(client))
        stop_loops(client, true);
    else if (!retrier->has_dropped_broker)
        stop_loops(client, false);
    retrier->has_dropped_broker = true;
}

static bool loops_have_stopped(Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    const Delivery *delivery = &generic_of(client)->delivery;
    for (int i = 0; i < fetcher->busy_count; i++)
        if (fetcher->sources[fetcher->busy_brokers[i]].in_flight)
            return false;
    return delivery->occupied == 0 && delivery->ready.length == 0 &&
           generic_has_reached(client, pulse_idle_loops_rest_until(client));
}

static void back_off_or_crash(Client *client)
{
    Generic *generic = generic_of(client);
    Retrier *retrier = &generic->retrier;
    const Traits *traits = &generic->traits;
    generic->pulse.idle_loops_due = NEVER;
    generic->pulse.has_ended_batch = false;
    retrier->state = RETRIER_WAITING;
    if (!retrier->has_failed)
        return;
    backoff_fail(&retrier->backoff, client_now(client), traits->join.backoff, traits->join.backoff_max,
                 &client->jitter);
    if (retrier->backoff.failures <= traits->heartbeat.retries)
        return;
    client_trace_error(client, API_HEARTBEAT, ERROR_RETRIES_EXCEEDED);
    generic->join.backoff.until = retrier->backoff.until;
    *retrier = (Retrier){0};
    standing_lose(client, JOIN_CLIENT_RESTARTED);
    standing_drop_id(client);
}

static void start_loops(Client *client)
{
    Generic *generic = generic_of(client);
    generic->retrier.state = RETRIER_TRYING;
    pulse_begin(client, true);
    generic_wake_at(client, client_now(client));
    for (int i = 0; i < client->fetcher.busy_count; i++)
        client->fetcher.sources[client->fetcher.busy_brokers[i]].backoff.until = 0;
}

void retrier_serve(Client *client)
{
    Generic *generic = generic_of(client);
    Retrier *retrier = &generic->retrier;
    if (phase_of(client) != PHASE_STEADY || generic->standing.wants_rejoin)
        *retrier = (Retrier){0};
    if (retrier->state == RETRIER_STOPPING && loops_have_stopped(client))
        back_off_or_crash(client);
    if (retrier->state == RETRIER_WAITING && generic_has_reached(client, retrier->backoff.until))
        start_loops(client);
    if (retrier->state == RETRIER_TRYING && client->cluster->brokers[generic->path.broker].up) {
        retrier->state = RETRIER_OFF;
        coordinator_reconnect(client, generic->path.broker);
    }
}
