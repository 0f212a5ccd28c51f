/* The Java client's part in a rest (model/client/rest.h). */
#include "model/client/java/java.h"

static bool is_classic(const Client *client)
{
    return java_of(client)->rules == &JAVA_CLASSIC_RULES;
}

static void send_beat(Client *client, BeatKind kind)
{
    if (kind == BEAT_COMMIT)
        commit_automatically(client);
    else
        java_of(client)->rules->send_heartbeat(client);
}

static void resume_after_rest(Client *client, const Beats *beats, Micros answered_at)
{
    JavaClient *java = java_of(client);
    Heartbeats *heartbeats = &java->heartbeats;
    const Beat *heartbeat = &beats->of[BEAT_HEARTBEAT];
    heartbeats->due = heartbeat->due;
    heartbeats->tick_anchor = MAX(heartbeats->tick_anchor, heartbeat->due - heartbeat->period);
    heartbeats->last_poll = client_now(client);
    if (answered_at != NEVER)
        heartbeats->session_lapses_at = answered_at + client->settings->session_timeout;
    java->commits.auto_due = beats->of[BEAT_COMMIT].due;
    client->poll_deadline = call_poll_deadline_from(client, client_now(client));
    heartbeat_schedule(client);
    java_stir(client);
}

static const DriverRest JAVA_REST = {.send = send_beat, .resume = resume_after_rest};

/* A classic heartbeat is sent by the waiting poll. Outside a skip the heartbeat thread vies for it, if it is
 * due at one of that thread's wakings. */
static Beat heartbeat_beat(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    if (!is_classic(client))
        return (Beat){.due = heartbeats->due, .period = heartbeats->interval, .timer = &heartbeats->thread};
    const Micros period = client->settings->heartbeat_interval;
    const bool thread_vies = !client->skip.is_on && client->behaviour->has_heartbeat_thread &&
                             period % MAX(client->settings->retry_backoff, MILLISECOND) == 0;
    return (Beat){.due = heartbeats->due,
                  .period = period,
                  .timer = &client->wake,
                  .rival = thread_vies ? &heartbeats->thread : NULL};
}

static bool has_nothing_under_way(const Client *client)
{
    const JavaClient *java = java_of(client);
    return java->join.state == MEMBER_STABLE && !rebalance_is_due(client) &&
           java->heartbeats.in_flight == 0 && java->heartbeats.backoff.failures == 0 &&
           client->directory.find_backoff.failures == 0 && java->heartbeats.poll_timer_held &&
           (client->skip.is_on || !poll_sleeps_through_empty_fetch(client->spec, client->poll_timeout));
}

bool resting_try(Client *client)
{
    JavaClient *java = java_of(client);
    if (!has_nothing_under_way(client))
        return false;
    const Beat commit = {
        .due = java->commits.auto_due, .period = commit_auto_period(client), .timer = &client->wake};
    const RestTerms terms = {
        .driver = &JAVA_REST,
        .beats = {.of = {heartbeat_beat(client), commit}, .share_thread = is_classic(client)},
        .until = NEVER,
        .own_session_ends = is_classic(client) ? java->heartbeats.session_lapses_at : NEVER,
        .refetches_by_timer = true,
        .sends_no_commits = client->fetcher.holdings->len == 0};
    if (!rest_try_to_begin(client, &terms))
        return false;
    timer_cancel(client->world->engine, &client->wake);
    timer_cancel(client->world->engine, &java->heartbeats.thread);
    return true;
}

bool resting_takes_reply(Client *client, Exchange *exchange)
{
    if (exchange->request.api != API_METADATA || exchange->reply.error != ERROR_NONE ||
        exchange->reply.leadership != client->directory.leadership) {
        client_end_rest(client, ASSUMED_NOTHING);
        return false;
    }
    exchange_queue_push(&client->inbox, exchange);
    client_read_network(client);
    if (rebalance_is_due(client))
        client_end_rest(client, ASSUMED_NOTHING);
    return true;
}
