/* librdkafka's part in a rest (model/client/rest.h). Each refresh of its metadata ends one. */
#include "model/client/rdkafka/rdkafka.h"

static void send_beat(Client *client, BeatKind kind)
{
    if (kind == BEAT_COMMIT)
        outbox_commit_by_clock(client);
    else
        rdkafka_of(client)->rules->send_heartbeat(client);
}

/* The main thread is not woken, since that would bring a heartbeat forward. */
static void resume_after_rest(Client *client, const Beats *beats, Micros answered_at)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    MemberStatus *status = &rdkafka->status;
    status->heartbeat_due = beats->of[BEAT_HEARTBEAT].due;
    if (answered_at != NEVER && status->session_ends != NEVER &&
        client->settings->group_protocol == PROTOCOL_CLASSIC)
        status->session_ends = answered_at + client->settings->session_timeout;
    rdkafka->outbox.auto_due = beats->of[BEAT_COMMIT].due;
    thread_schedule(client);
    queue_fetch_soon(client);
}

static const DriverRest RDKAFKA_REST = {.send = send_beat, .resume = resume_after_rest};

static bool has_nothing_under_way(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    const MemberStatus *status = &rdkafka->status;
    return rdkafka->queue.records == 0 && !status->heartbeat_in_flight && !timer_is_set(&client->wake) &&
           rdkafka->handover.stage == STAGE_STEADY && !handover_is_under_way(client) &&
           handover_is_settled(client) && route_is_up(client) && !client->directory.metadata_in_flight &&
           !status->poll_overdue && !status->must_start_over && !status->starting_over &&
           !status->topics_changed && !status->leave_in_flight && status->heartbeat_backoff.failures == 0 &&
           client->membership.reconciling == NULL;
}

/* The ceilings are left out, since they are brought up to date only for a commit. */
static bool has_progress_to_commit(const Client *client)
{
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const RdkafkaHolding *offsets = (const RdkafkaHolding *)fetcher_holding(&client->fetcher, i);
        if (MAX(offsets->stored, offsets->holding.position) > offsets->committed)
            return true;
    }
    return false;
}

static Micros next_look(const void *client, Micros due)
{
    return thread_tick_from(client, due);
}

/* A classic heartbeat waits for one of the thread's ticks. Without jitter a rest is exact, and so begins only
 * once each heartbeat falls due on a tick. */
static bool plan_classic_heartbeats(const Client *client, RestTerms *terms)
{
    Beat *heartbeat = &terms->beats.of[BEAT_HEARTBEAT];
    heartbeat->period = client->settings->heartbeat_interval;
    terms->own_session_ends = rdkafka_of(client)->status.session_ends;
    if (client->skip.leaves_out_commits)
        return true;
    if (client->link->jitter == 0)
        return thread_keeps_step(client, heartbeat->due, heartbeat->period);
    terms->beats.next_look = next_look;
    terms->beats.context = client;
    terms->longest_look = HOUSEKEEPING_PERIOD;
    return true;
}

bool resting_try_in_thread(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    const bool is_idle = !client->skip.is_on;
    if (!has_nothing_under_way(client) ||
        (is_idle && rdkafka->outbox.auto_due != NEVER && has_progress_to_commit(client)))
        return false;
    const Beat heartbeat = {.due = rdkafka->status.heartbeat_due,
                            .period = rdkafka->status.heartbeat_interval,
                            .timer = &rdkafka->thread};
    const Beat commit = {.due = rdkafka->outbox.auto_due,
                         .period = client->settings->auto_commit_interval,
                         .timer = &rdkafka->thread};
    RestTerms terms = {.driver = &RDKAFKA_REST,
                       .beats = {.of = {heartbeat, commit}, .share_thread = true},
                       .until = rdkafka->refresh_due - 1,
                       .own_session_ends = NEVER,
                       .sends_no_commits = is_idle,
                       .commits_first = true};
    if ((client->settings->group_protocol == PROTOCOL_CLASSIC && !plan_classic_heartbeats(client, &terms)) ||
        !rest_try_to_begin(client, &terms))
        return false;
    timer_cancel(client->world->engine, &rdkafka->thread);
    timer_cancel(client->world->engine, &rdkafka->queue.fetching);
    return true;
}
