/* When partitions are fetched. A line is one connection on which fetches go out, one at a time. Most
 * libraries have a line to each broker, and one has a line for each partition. */
#include "model/client/generic/generic.h"
#include "model/client/parked_fetches.h"

typedef struct FetchLine {
    FetchSource *source;
    int broker;
} FetchLine;

static bool has_line_for_each_partition(const Client *client)
{
    return client->behaviour->fetches_each_partition_apart;
}

static int count_lines(const Client *client)
{
    return has_line_for_each_partition(client) ? (int)client->fetcher.holdings->len
                                               : client->fetcher.busy_count;
}

static FetchLine own_line(GenericHolding *holding)
{
    FetchSource *source = &holding->own_source;
    if (source->holdings == NULL) {
        source->holdings = g_ptr_array_new();
        g_ptr_array_add(source->holdings, holding);
    }
    if (!source->in_flight)
        holding->own_broker = holding->holding.broker;
    return (FetchLine){source, holding->own_broker};
}

static FetchLine line_at(const Client *client, int index)
{
    if (has_line_for_each_partition(client))
        return own_line(generic_holding(client, (guint)index));
    const int broker = client->fetcher.busy_brokers[index];
    return (FetchLine){&client->fetcher.sources[broker], broker};
}

static GenericHolding *holding_on(FetchLine line, guint index)
{
    return (GenericHolding *)source_holding(line.source, index);
}

bool fetching_is_in_flight(const Client *client, GenericHolding *holding)
{
    const int broker = holding->holding.broker;
    if (has_line_for_each_partition(client))
        return holding->own_source.in_flight;
    return broker != NO_BROKER && client->fetcher.sources[broker].in_flight;
}

/* A fetcher that has been cancelled is still free to pass its next record on, and Go's select tosses a coin.
 */
static int64_t passed_on_after_cancel(Client *client, int64_t records)
{
    int64_t passed = 0;
    while (passed < records &&
           generic_of(client)->delivery.queued + passed < traits_of(client)->fetch.capacity &&
           random_next_uniform(&client->jitter) < 0.5)
        passed++;
    return passed;
}

static void deliver(Client *client, Holding *plain, int64_t records)
{
    GenericHolding *holding = (GenericHolding *)plain;
    if (holding->is_leaving)
        records = traits_of(client)->release.delivers_queued ? passed_on_after_cancel(client, records) : 0;
    if (records == 0 || retrier_holds_fetches(client))
        return;
    plain->buffered_end += records;
    holding->moved_at = client_now(client);
    if (client->spec->handlers > 0)
        handlers_add(client, holding);
    else
        runs_add(client, holding, records);
}

static void collect_from(Client *client, FetchLine line)
{
    const FetchTraits *traits = &traits_of(client)->fetch;
    FetchSource *source = line.source;
    fetches_collect_from(client, source, line.broker, deliver);
    generic_of(client)->pulse.has_ended_batch = true;
    for (guint i = 0; i < source->holdings->len; i++)
        holding_on(line, i)->awaits_fetch = false;
    if (source->error == ERROR_NONE)
        return;
    if (source->error == ERROR_DISCONNECTED)
        retrier_note_broken_fetch(client);
    if (traits->backoff > 0)
        source->backoff.until = client_now(client) + traits->backoff;
    else
        client_retry_later(client, &source->backoff);
    if (source->error == ERROR_NOT_LEADER_OR_FOLLOWER && traits->rejoins_for_moved_leader &&
        phase_of(client) == PHASE_STEADY)
        standing_request_rejoin(client, JOIN_LEADER_MOVED);
}

void fetching_collect(Client *client)
{
    for (int i = 0; i < count_lines(client) && !client->skip.is_on; i++) {
        const FetchLine line = line_at(client, i);
        if (line.source->in_flight && line.source->received_at <= client_now(client))
            collect_from(client, line);
    }
}

static int64_t buffered_records(const GenericHolding *holding)
{
    return holding->holding.buffered_end - holding->holding.position;
}

static bool has_room(const Client *client, const GenericHolding *holding)
{
    const FetchTraits *traits = &traits_of(client)->fetch;
    if (traits->refetch == REFETCH_INTO_CHANNELS)
        return buffered_records(holding) <= traits->capacity;
    if (traits->refetch == REFETCH_INTO_QUEUE)
        return !holding->overflows;
    return buffered_records(holding) == 0 &&
           (traits->refetch != REFETCH_AFTER_WORK || holding->handler == HANDLER_IDLE);
}

/* A partition without room holds up its line, until it has stood still for too long. It is then left out
 * until it has room again. */
static bool holds_up_line(Client *client, GenericHolding *holding)
{
    const Micros patience = traits_of(client)->fetch.drain_patience;
    if (has_line_for_each_partition(client))
        return false;
    if (has_room(client, holding) || holding->is_leaving) {
        holding->overflows = false;
        return false;
    }
    holding->overflows = holding->overflows ||
                         (patience != NEVER && generic_has_reached(client, holding->moved_at + patience));
    return !holding->overflows;
}

/* Empty fetches have followed one another all through the skip, so the one in flight is part of the way. */
static void keep_phase(Client *client, FetchSource *source, Micros last_began)
{
    const Micros period = MAX(client->settings->fetch_max_wait, MILLISECOND) + 2 * client->link->latency;
    for (guint i = 0; i < source->holdings->len; i++) {
        const Holding *holding = source_holding(source, i);
        const Micros arrival =
            holding->requested && holding->buffered_end > 0
                ? arrivals_time(&client->world->logs[holding->partition], holding->buffered_end - 1)
                : 0;
        last_began = MAX(last_began, arrival);
    }
    const Micros answered_at = micros_align_up(source->reaches_broker_at + 1, last_began, period);
    if (answered_at < source->answered_at) {
        source->answered_at = answered_at;
        source->received_at = link_arrival(client->link, answered_at);
    }
}

static void send_on(Client *client, FetchLine line)
{
    FetchSource *source = line.source;
    const Micros last_began = source->reaches_broker_at;
    bool is_held_up = false;
    bool any = false;
    for (guint i = 0; i < source->holdings->len; i++)
        is_held_up |= holds_up_line(client, holding_on(line, i));
    for (guint i = 0; i < source->holdings->len && !is_held_up; i++) {
        GenericHolding *holding = holding_on(line, i);
        holding->holding.requested = !holding->is_leaving && has_room(client, holding) &&
                                     generic_has_reached(client, holding->fetchable_at);
        any |= holding->holding.requested;
    }
    if (!any)
        return;
    fetches_request_from(client, source, line.broker);
    if (generic_of(client)->delivery.resumes_fetches)
        keep_phase(client, source, last_began);
}

static bool may_fetch(const Client *client)
{
    const Generic *generic = generic_of(client);
    const Refetch refetch = generic->traits.fetch.refetch;
    if (client->fetcher.paused || generic_is_closing(client) || retrier_holds_fetches(client))
        return false;
    if (refetch == REFETCH_IN_DRAINED_POLL)
        return client->call == CALL_POLL && phase_of(client) == PHASE_STEADY && generic->delivery.queued == 0;
    return refetch != REFETCH_AFTER_WORK ||
           (generic->delivery.occupied < client->spec->handlers && !generic->pulse.in_flight);
}

/* A parked JoinGroup holds up the fetches of a connection that it shares. */
static bool is_behind_join(const Client *client, FetchLine line)
{
    return traits_of(client)->fetch.shares_connection && line.broker == generic_of(client)->path.broker &&
           phase_of(client) >= PHASE_JOINING && phase_of(client) <= PHASE_SYNCING &&
           client->directory.coordinator != NULL && !connection_is_idle(client->directory.coordinator);
}

void fetching_send(Client *client)
{
    if (client->skip.is_on)
        return;
    const bool is_open = may_fetch(client);
    for (int i = 0; i < count_lines(client); i++) {
        const FetchLine line = line_at(client, i);
        if (is_open && !line.source->in_flight && line.broker != NO_BROKER && !is_behind_join(client, line) &&
            generic_has_reached(client, line.source->backoff.until))
            send_on(client, line);
        if (line.source->in_flight)
            generic_wake_at(client, line.source->received_at);
    }
    generic_of(client)->delivery.resumes_fetches &= !is_open;
}

void fetching_replan(Client *client)
{
    for (int i = 0; has_line_for_each_partition(client) && i < count_lines(client); i++) {
        const FetchLine line = line_at(client, i);
        fetches_replan_from(client, line.source, line.broker);
    }
}

void fetching_abandon(Client *client)
{
    for (int i = 0; i < count_lines(client); i++)
        line_at(client, i).source->in_flight = false;
}

void fetching_note_positions(Client *client)
{
    const FetchTraits *traits = &traits_of(client)->fetch;
    int64_t round_trips = traits->round_trips_before - traits->looks_up_one_by_one;
    for (guint i = 0; i < client->fetcher.holdings->len && traits->looks_up_one_by_one; i++)
        round_trips += generic_holding(client, i)->fetchable_at == NEVER;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        if (holding->fetchable_at != NEVER || holding->holding.position == NO_OFFSET)
            continue;
        holding->fetchable_at = traits->first_after + generic_after_round_trips(client, round_trips);
        if (traits->shares_connection && holding->holding.broker != NO_BROKER) {
            const Micros checked_at = parked_fetches_let_through(
                client, holding->holding.broker, client_now(client), traits->round_trips_before);
            holding->fetchable_at = MAX(holding->fetchable_at, checked_at + traits->first_after);
        }
        holding->finished = holding->committed = holding->holding.position;
        if (traits->restarts_for_new_partitions && holding->holding.broker != NO_BROKER)
            client->fetcher.sources[holding->holding.broker].in_flight = false;
    }
}
