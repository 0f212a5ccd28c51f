#include "model/client/fetches.h"

#include "model/broker/partition_log.h"
#include "model/client/driver.h"

static double bytes_waiting(const Client *client, const FetchSource *source, Micros time)
{
    double bytes = 0;
    for (guint i = 0; i < source->holdings->len; i++) {
        const Holding *holding = source_holding(source, i);
        if (!holding->requested || holding->available_at > time)
            continue;
        int64_t records =
            partition_log_end(client->cluster, holding->partition, time) - holding->buffered_end;
        bytes += MIN((double)records * (double)holding->record_bytes,
                     (double)client->settings->partition_fetch_bytes);
    }
    return bytes;
}

/* The first time from `from` to `until` at which fetch.min.bytes have gathered, or else `until`. */
static Micros time_of_min_bytes(const Client *client, const FetchSource *source, Micros from, Micros until)
{
    const double wanted = (double)client->settings->fetch_min_bytes;
    if (bytes_waiting(client, source, until) < wanted)
        return until;
    while (from < until) {
        Micros middle = from + (until - from) / 2;
        if (bytes_waiting(client, source, middle) >= wanted)
            until = middle;
        else
            from = middle + 1;
    }
    return from;
}

/* Works out the broker's answer, which comes no earlier than `from`. */
__attribute__((noinline)) static void plan_any_answer(const Client *client, FetchSource *source, int broker,
                                                      Micros from)
{
    const ClientSettings *settings = client->settings;
    const Cluster *cluster = client->cluster;
    const bool well_routed = client->directory.leadership == cluster->leadership;
    Micros first_record = NEVER;
    source->soonest = NULL;
    source->error = cluster->brokers[broker].up ? ERROR_NONE : ERROR_DISCONNECTED;
    for (guint i = 0; i < source->holdings->len; i++) {
        Holding *holding = source_holding(source, i);
        if (!holding->requested)
            continue;
        if (!well_routed && source->error == ERROR_NONE)
            source->error = partition_log_error(cluster, broker, holding->partition);
        holding->available_at = partition_log_visible_at(cluster, holding->partition, holding->buffered_end);
        first_record = MIN(first_record, holding->available_at);
    }
    /* An empty answer takes a millisecond at least, so that time advances. */
    const Micros wait = settings->fetch_min_bytes > 0 ? settings->fetch_max_wait : 0;
    Micros until = MAX(from, source->reaches_broker_at + MAX(wait, MILLISECOND));
    source->answered_at = source->error != ERROR_NONE ? from : CLAMP(first_record, from, until);
    if (settings->fetch_min_bytes > 1 && source->error == ERROR_NONE)
        source->answered_at = time_of_min_bytes(client, source, source->answered_at, until);
}

/* The same for a fetch that any record ends, from a cluster that is as the client believes. */
static inline void plan_usual_answer(const Client *client, FetchSource *source, Micros from)
{
    Arrivals *logs = client->world->logs;
    const Micros until =
        MAX(from, source->reaches_broker_at + MAX(client->settings->fetch_max_wait, MILLISECOND));
    Micros first = NEVER;
    Micros second = NEVER;
    guint soonest = 0;
    for (guint i = 0; i < source->holdings->len; i++) {
        Holding *holding = source_holding(source, i);
        if (!holding->requested)
            continue;
        const Micros at = holding->available_at =
            arrivals_await(&logs[holding->partition], holding->buffered_end);
        const Micros later = MAX(first, at);
        second = MIN(second, later);
        soonest += (i - soonest) * (at < first);
        first = MIN(first, at);
    }
    source->soonest = first != NEVER ? source_holding(source, soonest) : NULL;
    if (source->soonest != NULL) {
        const Arrivals *log = &logs[source->soonest->partition];
        source->ahead[0] = log;
        source->ahead[1] = &log->window[(uint64_t)source->soonest->buffered_end % ARRIVALS_WINDOW];
    }
    source->others_available_at = second;
    source->error = ERROR_NONE;
    source->answered_at = CLAMP(first, from, until);
}

static inline void plan_answer(Client *client, FetchSource *source, int broker, Micros from)
{
    const Cluster *cluster = client->cluster;
    if (client->directory.leadership == cluster->leadership && cluster->brokers[broker].up &&
        cluster->unnoticed_crashes == 0 && client->settings->fetch_min_bytes == 1)
        plan_usual_answer(client, source, from);
    else
        plan_any_answer(client, source, broker, from);
    source->received_at = link_arrival(client->link, source->answered_at);
    client->fetcher.no_answer_before = MIN(client->fetcher.no_answer_before, source->received_at);
}

void fetches_request_from(Client *client, FetchSource *source, int broker)
{
    SIM_ASSERT_COSTLY(client->world->engine, !source->in_flight);
    source->in_flight = true;
    source->reaches_broker_at = link_arrival(client->link, client_now(client));
    plan_answer(client, source, broker, source->reaches_broker_at);
    if (client->world->sink.wants_messages)
        client_trace(client, &(TraceEvent){.kind = TRACE_REQUEST,
                                           .api = API_FETCH,
                                           .broker = broker,
                                           .generation = NO_GENERATION});
}

void fetches_request(Client *client, int broker)
{
    fetches_request_from(client, &client->fetcher.sources[broker], broker);
}

void fetches_replan_from(Client *client, FetchSource *source, int broker)
{
    const Micros now = client_now(client);
    if (!source->in_flight || source->received_at <= now)
        return;
    const Micros held_until = now < client->link->cut_until ? link_arrival(client->link, now) : now;
    if (source->reaches_broker_at > now)
        source->reaches_broker_at = MAX(source->reaches_broker_at, held_until);
    if (source->answered_at > now)
        plan_answer(client, source, broker, MAX(now, source->reaches_broker_at));
    else
        source->received_at = MAX(source->received_at, held_until);
}

void fetches_replan(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++)
        fetches_replan_from(client, &fetcher->sources[fetcher->busy_brokers[i]], fetcher->busy_brokers[i]);
}

/* The first record always fits, however large (KIP-74). Partitions take turns to be served first. */
static int64_t fill_buffer(Client *client, FetchSource *source, Deliver deliver)
{
    int64_t room = client->settings->fetch_max_bytes;
    int64_t total = 0;
    const guint count = source->holdings->len;
    const guint first = source->first_served;
    for (guint turn = 0; turn < count; turn++) {
        const guint index = first + turn < count ? first + turn : (first + turn) % count;
        Holding *holding = source_holding(source, index);
        if (!holding->requested || holding->available_at > source->answered_at)
            continue;
        int64_t records = partition_log_end(client->cluster, holding->partition, source->answered_at) -
                          holding->buffered_end;
        const int64_t limit = MIN(room, client->settings->partition_fetch_bytes);
        const bool is_cut_short = records > INT32_MAX || records * holding->record_bytes > limit;
        if (is_cut_short)
            records = MAX(limit / holding->record_bytes, total == 0);
        if (records <= 0) {
            source->first_served = source->first_served == first ? index : source->first_served;
            continue;
        }
        /* The broker fills the limit with part of a record, which the client throws away. */
        room -= MAX(records * holding->record_bytes, is_cut_short ? limit : 0);
        total += records;
        holding->requested = false;
        SIM_ASSERT_COSTLY(client->world->engine,
                          holding->position != NO_OFFSET && holding->position <= holding->buffered_end);
        deliver(client, holding, records);
    }
    return total;
}

void fetches_collect_from(Client *client, FetchSource *source, int broker, Deliver deliver)
{
    int64_t records = 0;
    SIM_ASSERT_COSTLY(client->world->engine, source->in_flight && source->received_at <= client_now(client));
    source->in_flight = false;
    if (source->error == ERROR_NONE) {
        source->backoff.failures = 0;
        records = fill_buffer(client, source, deliver);
    } else {
        client_trace_error(client, API_FETCH, source->error);
        metadata_request(client);
    }
    if (client->world->sink.wants_messages)
        client_trace(client, &(TraceEvent){.kind = TRACE_REPLY,
                                           .api = API_FETCH,
                                           .broker = broker,
                                           .error = source->error,
                                           .generation = NO_GENERATION,
                                           .records = records});
}

/* The records of an answer that is of the soonest holding alone and is not cut short; 0 for any other. */
static inline int64_t count_plain_answer(const Client *client, const FetchSource *source)
{
    const Holding *holding = source->soonest;
    if (holding == NULL || source->others_available_at <= source->answered_at || !holding->requested ||
        source->error != ERROR_NONE || client->world->sink.wants_messages)
        return 0;
    const ClientSettings *settings = client->settings;
    const int64_t records =
        partition_log_end(client->cluster, holding->partition, source->answered_at) - holding->buffered_end;
    const bool fits =
        records <= INT32_MAX &&
        records * holding->record_bytes <= MIN(settings->fetch_max_bytes, settings->partition_fetch_bytes);
    return fits ? MAX(records, 0) : 0;
}

void fetches_collect(Client *client, int broker, Deliver deliver)
{
    FetchSource *source = &client->fetcher.sources[broker];
    __builtin_prefetch(source->ahead[0]);
    __builtin_prefetch(source->ahead[1]);
    __builtin_prefetch(source->holdings); /* for the fetch that follows */
    const int64_t records = count_plain_answer(client, source);
    if (records == 0) {
        fetches_collect_from(client, source, broker, deliver);
        return;
    }
    SIM_ASSERT_COSTLY(client->world->engine, source->in_flight && source->received_at <= client_now(client));
    source->in_flight = source->soonest->requested = false;
    source->backoff.failures = 0;
    deliver(client, source->soonest, records);
}

void fetches_abandon(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++)
        fetcher->sources[fetcher->busy_brokers[i]].in_flight = false;
    holdings_list_idle_brokers(fetcher);
}

bool fetches_are_healthy(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    if (fetcher->unpositioned > 0 || fetcher->leaderless > 0 || fetcher->paused || fetcher->stopped ||
        client->cluster->unnoticed_crashes > 0 || link_is_impaired(client->link, client_now(client)))
        return false;
    for (guint i = 0;
         i < fetcher->holdings->len && client->directory.leadership != client->cluster->leadership; i++) {
        const Holding *holding = fetcher_holding(fetcher, i);
        if (partition_log_error(client->cluster, holding->broker, holding->partition) != ERROR_NONE)
            return false;
    }
    return true;
}

/* Deep in a backlog, several polls can be played as one. The poll that drains a partition, and so sends the
 * next fetch, is always played alone. */
int64_t fetches_batch_limit(const Client *client, const Holding *head, int64_t end)
{
    const int64_t limit = client->settings->max_poll_records;
    if (client->world->exact || client->driver->fast_forward == NULL || end - head->position <= 2 * limit)
        return limit;
    const BatchRange buffered = {head->partition, {head->position, end - 1}};
    return limit * client->listener.polls_to_sum(client->listener.context, buffered);
}
