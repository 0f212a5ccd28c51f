/* The main thread. It looks at its duties whenever it wakes: for a message, or for one of its timers. Here
 * only the wakings at which it has something to do are played. */
#include "model/client/rdkafka/rdkafka.h"

#define POLL_CHECK_PERIOD (500 * MILLISECOND)

Micros thread_tick_from(const Client *client, Micros time)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    const Micros tick = micros_align_up(time, rdkafka->created_at, HOUSEKEEPING_PERIOD);
    if (rdkafka->watched_since == NEVER)
        return tick;
    const Micros check = micros_align_up(time, rdkafka->watched_since, POLL_CHECK_PERIOD);
    return MIN(tick, check);
}

Micros thread_next_tick(const Client *client, Micros time)
{
    /* The commits that a fast-forward leaves out would wake it all the time. */
    if (time == NEVER || client->skip.leaves_out_commits || client->skip.terms.fate == COMMITS_QUEUED)
        return time;
    return thread_tick_from(client, MAX(time, client_now(client)));
}

bool thread_keeps_step(const Client *client, Micros time, Micros period)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    return ((time - rdkafka->created_at) % HOUSEKEEPING_PERIOD == 0 && period % HOUSEKEEPING_PERIOD == 0) ||
           (rdkafka->watched_since != NEVER && (time - rdkafka->watched_since) % POLL_CHECK_PERIOD == 0 &&
            period % POLL_CHECK_PERIOD == 0);
}

/* Time inside poll does not count, a callback's included (rd_kafka_max_poll_exceeded). */
static Micros poll_overdue_at(const Client *client)
{
    return (client->call == CALL_POLL ? client_now(client) : rdkafka_of(client)->last_poll) +
           client->settings->max_poll_interval + MILLISECOND;
}

bool thread_poll_is_overdue(const Client *client)
{
    return client_now(client) >= poll_overdue_at(client);
}

static Micros failing_poll_check(const Client *client)
{
    const Micros since = rdkafka_of(client)->watched_since;
    if (since == NEVER)
        return NEVER;
    const Micros overdue_at = poll_overdue_at(client);
    return micros_align_up(MAX(overdue_at, since + 1), since, POLL_CHECK_PERIOD);
}

/* The checks begin again with the next assignment (max_poll_interval_check_tmr_cb). */
static void check_poll_interval(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    if (!thread_poll_is_overdue(client) || client_now(client) < failing_poll_check(client))
        return;
    client_trace(client,
                 &(TraceEvent){.kind = TRACE_POLL_TIMEOUT, .timeout = client->settings->max_poll_interval});
    rdkafka->watched_since = NEVER;
    rdkafka->status.poll_overdue = true;
    rdkafka->rules->poll_timed_out(client);
}

static void follow_tick(const Client *client, Micros *since, Micros period)
{
    const Micros awaited = rdkafka_of(client)->awaited;
    if (*since < awaited && awaited < client_now(client) && (awaited - *since) % period == 0)
        *since += client_now(client) - awaited;
}

/* A timer's next period counts from when it fired (rd_kafka_timer_schedule). So a heartbeat that went out on
 * a late tick is due again on a tick, and does not just miss it. */
static void follow_late_ticks(Client *client)
{
    if (client->link->jitter == 0)
        return;
    follow_tick(client, &rdkafka_of(client)->created_at, HOUSEKEEPING_PERIOD);
    follow_tick(client, &rdkafka_of(client)->watched_since, POLL_CHECK_PERIOD);
}

static void refresh_topics(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    if (client_now(client) < rdkafka->refresh_due)
        return;
    rdkafka->refresh_due = client_now(client) + client->settings->topic_refresh_interval;
    rdkafka->refreshing = true;
    metadata_request_now(client);
}

/* A partition is looked up only once every earlier commit is answered. */
static bool may_look_up_positions(const Client *client)
{
    const Outbox *outbox = &rdkafka_of(client)->outbox;
    return client->fetcher.unpositioned > 0 && !client->fetcher.asking_offsets && route_is_up(client) &&
           outbox->waiting.length + outbox->sent.length == 0 && client->fatal == ERROR_NONE;
}

void thread_schedule(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    const Micros duties[] = {rdkafka->rules->next_duty(client),
                             outbox_next_duty(client),
                             route_next_duty(client),
                             failing_poll_check(client),
                             may_look_up_positions(client) ? client->fetcher.offsets_backoff.until : NEVER,
                             client->inbox.head != NULL ? 0 : NEVER};
    Micros next = rdkafka->refresh_due;
    for (size_t i = 0; i < G_N_ELEMENTS(duties); i++)
        next = MIN(next, duties[i]);
    rdkafka->awaited = MAX(next, client_now(client));
    if (next == NEVER)
        timer_cancel(client->world->engine, &rdkafka->thread);
    else
        timer_set(client->world->engine, &rdkafka->thread, rdkafka->awaited);
}

void thread_run(void *owner)
{
    Client *client = owner;
    client_end_rest(client, ASSUMED_NOTHING);
    client_read_network(client);
    check_poll_interval(client);
    follow_late_ticks(client);
    route_serve(client);
    outbox_serve(client);
    handover_serve(client);
    rdkafka_of(client)->rules->serve(client);
    /* That may have revoked partitions, with no callback and no commit to wait for. */
    handover_serve(client);
    if (may_look_up_positions(client)) {
        call_wake_at(client, client->fetcher.offsets_backoff.until);
        positions_look_up(client);
    }
    refresh_topics(client);
    if (!client->rest.is_allowed || client->call != CALL_POLL || !resting_try_in_thread(client))
        thread_schedule(client);
    if (client->call == CALL_CLOSE || client->fatal != ERROR_NONE)
        rdkafka_wake_application(client);
}

void thread_wake(Client *client)
{
    timer_set_by(client->world->engine, &rdkafka_of(client)->thread, client_now(client));
}
