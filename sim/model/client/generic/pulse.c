/* Heartbeats: on a timer, or between records.
 *
 * A library of the second kind runs a loop of fetches for each broker. A loop whose broker leads none of the
 * member's partitions only sleeps for the length of a fetch, and then heartbeats if one is due. It needs no
 * handler for that, so it keeps a member alive through a long record that awaits. */
#include "model/client/generic/generic.h"

static bool beats_between_records(const Client *client)
{
    return traits_of(client)->heartbeats == HEARTBEATS_BETWEEN_RECORDS;
}

static bool may_heartbeat(const Client *client)
{
    const HeartbeatTraits *traits = &traits_of(client)->heartbeat;
    const Standing *standing = standing_of(client);
    const MemberPhase phase = standing->phase;
    if (phase < PHASE_ASSIGNING || phase > PHASE_REVOKING || standing->must_release_all ||
        client->fatal != ERROR_NONE)
        return false;
    if (phase == PHASE_ASSIGNING)
        return !traits->silent_in_assigned;
    return phase == PHASE_STEADY || (!traits->stops_with_generation && standing->sequel != SEQUEL_RECONCILE &&
                                     !(phase == PHASE_REVOKING && traits->silent_in_revoked));
}

static void go_without_coordinator(Client *client)
{
    const HeartbeatTraits *traits = &traits_of(client)->heartbeat;
    const Micros since = generic_of(client)->pulse.unanswered_since;
    if (traits->rejoins_at_any_error || (traits->patience != NEVER && !generic_is_kip848(client) &&
                                         generic_has_reached(client, since + traits->patience)))
        standing_lose_patience(client);
}

/* A timer keeps its beat, however late one heartbeat is. Between records only an answer ends the wait. */
static void send_heartbeat(Client *client)
{
    Pulse *pulse = &generic_of(client)->pulse;
    const Micros now = client_now(client);
    pulse->unanswered_since = MIN(pulse->unanswered_since, now);
    if (client->directory.coordinator == NULL) {
        go_without_coordinator(client);
        return;
    }
    pulse->in_flight = true;
    if (traits_of(client)->heartbeat.keeps_beat)
        pulse->due = micros_align_up(now + 1, pulse->due, pulse->interval);
    else if (!beats_between_records(client))
        pulse->due = now + pulse->interval;
    path_send(client,
              generic_is_kip848(client) ? member848_heartbeat(client, client->membership.identity.generation)
                                        : client_request(client, API_HEARTBEAT),
              traits_of(client)->heartbeat.timeout);
}

bool pulse_offer(Client *client)
{
    const Pulse *pulse = &generic_of(client)->pulse;
    if (!pulse->in_flight && client_now(client) >= pulse->due && may_heartbeat(client))
        send_heartbeat(client);
    return pulse->in_flight;
}

static bool fails_join_under_way(const Client *client, KafkaError error)
{
    const Pulse *pulse = &generic_of(client)->pulse;
    const Micros silence = client_now(client) - pulse->unanswered_since + pulse->interval;
    return traits_of(client)->heartbeat.lapse_fails_join && error != ERROR_NONE &&
           error != ERROR_REBALANCE_IN_PROGRESS && phase_of(client) > PHASE_STEADY &&
           phase_of(client) <= PHASE_REVOKING && silence > client->settings->session_timeout;
}

bool pulse_received(Client *client, KafkaError error)
{
    Pulse *pulse = &generic_of(client)->pulse;
    const Micros now = client_now(client);
    SIM_ASSERT(client->world->engine, pulse->in_flight);
    pulse->in_flight = false;
    if (pulse->idle_loops_wait)
        pulse->idle_loops_due = error == ERROR_NONE ? now + client->settings->fetch_max_wait : NEVER;
    pulse->idle_loops_wait = false;
    if (error_is_retriable(error)) {
        pulse->due = now + MAX(client->settings->retry_backoff, MILLISECOND);
        if (may_heartbeat(client))
            go_without_coordinator(client);
        return false;
    }
    if (fails_join_under_way(client, error))
        joiner_back_off(client);
    pulse->unanswered_since = NEVER;
    if (traits_of(client)->heartbeat.counts_from_reply &&
        (error == ERROR_NONE || !beats_between_records(client)))
        pulse->due = now + pulse->interval;
    return true;
}

void pulse_begin(Client *client, bool goes_on)
{
    const HeartbeatTraits *traits = &traits_of(client)->heartbeat;
    Pulse *pulse = &generic_of(client)->pulse;
    const Micros now = client_now(client);
    if (beats_between_records(client))
        pulse->idle_loops_due = now + client->settings->fetch_max_wait;
    else if (standing_of(client)->is_cooperative && traits->first_after_coop > 0)
        pulse->due = now + MIN(traits->first_after_coop, traits->first_after);
    else if (!goes_on || !traits->keeps_beat)
        pulse->due = now + traits->first_after;
}

static bool has_idle_loop(const Client *client)
{
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++) {
        const GPtrArray *read = client->fetcher.sources[broker].holdings;
        if (client->cluster->brokers[broker].up && (read == NULL || read->len == 0))
            return true;
    }
    return client->fetcher.paused;
}

Micros pulse_idle_loops_rest_until(const Client *client)
{
    const Pulse *pulse = &generic_of(client)->pulse;
    return pulse->idle_loops_due != NEVER && !pulse->idle_loops_wait && has_idle_loop(client)
               ? pulse->idle_loops_due
               : 0;
}

static void wake_idle_loops(Client *client)
{
    Pulse *pulse = &generic_of(client)->pulse;
    if (pulse->idle_loops_wait || retrier_holds_fetches(client) ||
        !generic_has_reached(client, pulse->idle_loops_due))
        return;
    pulse->idle_loops_due = client_now(client) + MAX(client->settings->fetch_max_wait, MILLISECOND);
    pulse->idle_loops_wait = has_idle_loop(client) && pulse_offer(client);
    generic_wake_at(client, pulse->idle_loops_due);
}

/* A skip plays no records, so this works out when one would end, or a fetch would come back empty. */
static Micros first_chance_in_skip(const Client *client)
{
    const Micros work = micros_round(client->spec->work.ordinary.mean_us);
    const Micros from = MAX(generic_of(client)->pulse.due - work, client->skip.began);
    const ArrivalGap gap = skipping_gap_around(client, from);
    const Micros empty = micros_align_up(from, gap.last, MAX(client->settings->fetch_max_wait, MILLISECOND));
    return MIN(gap.next, empty) + work;
}

static void serve_between_records(Client *client)
{
    Generic *generic = generic_of(client);
    Pulse *pulse = &generic->pulse;
    if (phase_of(client) != PHASE_STEADY)
        return;
    wake_idle_loops(client);
    if (client->skip.is_on && !pulse->in_flight && generic_has_reached(client, pulse->due) &&
        generic_has_reached(client, first_chance_in_skip(client)))
        pulse_offer(client);
    /* Even a partition without records makes a batch of its fetch, which needs a handler's turn. */
    if (pulse->has_ended_batch && generic->delivery.occupied < client->spec->handlers) {
        pulse->has_ended_batch = false;
        pulse_offer(client);
    }
}

void pulse_serve(Client *client)
{
    Pulse *pulse = &generic_of(client)->pulse;
    if (beats_between_records(client))
        serve_between_records(client);
    else if (!pulse->in_flight && may_heartbeat(client) && generic_has_reached(client, pulse->due))
        send_heartbeat(client);
}
