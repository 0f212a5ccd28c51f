/* The generic driver's part in a rest (model/client/rest.h). A library rests only if timers send its
 * heartbeats and commits at a fixed pace. Each look at the topics ends a rest. */
#include "model/client/generic/generic.h"
#include "model/client/idle_fetches.h"

static void send_beat(Client *client, BeatKind kind)
{
    if (kind == BEAT_COMMIT) {
        commits_want(client, COMMITTER_CLOCK);
        commits_serve(client);
        return;
    }
    Pulse *pulse = &generic_of(client)->pulse;
    pulse->unanswered_since = client->rest.resending->sent.due;
    pulse->in_flight = true;
    client_send(client, client->directory.coordinator, client_request(client, API_HEARTBEAT),
                traits_of(client)->heartbeat.timeout);
}

/* What a library that counts its interval from the answer adds to the time between two heartbeats. */
static Micros wait_for_answer(const Client *client)
{
    return traits_of(client)->heartbeat.counts_from_reply ? 2 * client->link->wire_latency : 0;
}

/* A heartbeat that is due may be waiting behind a fetch. The background is not run at once, since after a
 * pause that run would come before the replies that are under way. */
static void resume_after_rest(Client *client, const Beats *beats, Micros answered_at G_GNUC_UNUSED)
{
    Pulse *pulse = &generic_of(client)->pulse;
    pulse->due = beats->of[BEAT_HEARTBEAT].due - (pulse->in_flight ? wait_for_answer(client) : 0);
    if (beats->next_look != NULL && pulse->due < client_now(client)) {
        pulse->unanswered_since = pulse->due;
        pulse_offer(client);
    }
    generic_of(client)->desk.clock_due = beats->of[BEAT_COMMIT].due;
    const TopicWatch *watch = &generic_of(client)->watch;
    generic_wake_at(client, MIN(watch->refresh_due, watch->compare_due));
    generic_wake_at(client, MIN(pulse->in_flight ? NEVER : pulse->due, beats->of[BEAT_COMMIT].due));
    for (int i = 0; i < client->fetcher.busy_count; i++) {
        const FetchSource *source = &client->fetcher.sources[client->fetcher.busy_brokers[i]];
        generic_wake_at(client, source->in_flight ? source->received_at : NEVER);
    }
}

static const DriverRest GENERIC_REST = {.send = send_beat, .resume = resume_after_rest};

static bool would_send_no_commits(const Client *client)
{
    return !client->skip.is_on &&
           (!traits_of(client)->commit.names_idle_partitions || client->fetcher.holdings->len == 0);
}

/* Every answer takes equally long unless it has jitter, or may wait behind a commit. */
static bool answers_keep_pace(const Client *client)
{
    return client->link->jitter == 0 &&
           (generic_of(client)->desk.clock_due == NEVER || would_send_no_commits(client));
}

static bool beats_by_plain_timers(const Client *client)
{
    const Traits *traits = traits_of(client);
    return traits->heartbeats == HEARTBEATS_ON_TIMER &&
           (!traits->heartbeat.counts_from_reply || answers_keep_pace(client)) &&
           !generic_is_kip848(client) &&
           (traits->rejoin != REJOINS_INSIDE_POLL || generic_of(client)->desk.clock_due == NEVER);
}

static bool has_nothing_under_way(const Client *client)
{
    const Generic *generic = generic_of(client);
    const Standing *standing = &generic->standing;
    for (CommitParty committer = 0; committer < COMMITTER_HANDLER; committer++)
        if (generic->desk.errands[committer].is_wanted)
            return false;
    return standing->phase == PHASE_STEADY && !standing->wants_rejoin && !standing->must_release_all &&
           generic->delivery.occupied == 0 && generic->pulse.unanswered_since == NEVER &&
           generic->desk.put_off == NULL && generic->path.behind_fetch.head == NULL &&
           !client->directory.metadata_in_flight && client->directory.find_backoff.failures == 0;
}

static bool has_committed_all(const Client *client)
{
    for (guint i = 0; i < client->fetcher.holdings->len && generic_of(client)->desk.clock_due != NEVER; i++)
        if (generic_holding(client, i)->committed != generic_holding(client, i)->holding.position)
            return false;
    return true;
}

static const FetchSource *coordinator_source(const Client *client)
{
    return &client->fetcher.sources[generic_of(client)->path.broker];
}

static Micros next_empty_answer(const void *context, Micros due)
{
    const Client *client = context;
    return idle_fetches_next_answer(coordinator_source(client)->received_at,
                                    idle_fetches_cycle(client, &client->rest.link, true), due);
}

/* On a connection that fetches share, a heartbeat goes out when the parked fetch comes back. Returns false if
 * that could hold up a commit, or shift the next heartbeat. */
static bool plan_behind_fetches(const Client *client, RestTerms *terms)
{
    if (!traits_of(client)->fetch.shares_connection || !coordinator_source(client)->in_flight)
        return true;
    const Beat *heartbeat = &terms->beats.of[BEAT_HEARTBEAT];
    terms->beats.next_look = next_empty_answer;
    terms->beats.context = client;
    terms->beats.share_thread = false;
    terms->longest_look = idle_fetches_cycle(client, client->link, true);
    return terms->sends_no_commits && heartbeat->keeps_beat && 2 * terms->longest_look < heartbeat->period;
}

void resting_try_in_poll(Client *client)
{
    const Generic *generic = generic_of(client);
    const Traits *traits = &generic->traits;
    if (!client->rest.is_allowed || !beats_by_plain_timers(client) || !has_nothing_under_way(client) ||
        (!client->skip.is_on && !has_committed_all(client)))
        return;
    client->rest.wait_for_answer = wait_for_answer(client);
    const Beat heartbeat = {.due = generic->pulse.due,
                            .period = generic->pulse.interval + client->rest.wait_for_answer,
                            .keeps_beat = traits->heartbeat.keeps_beat,
                            .timer = &client->wake};
    const Beat commit = {.due = generic->desk.clock_due,
                         .period = MAX(client->settings->auto_commit_interval, MILLISECOND),
                         .keeps_beat = traits->commit.clock_keeps_beat,
                         .timer = &client->wake};
    RestTerms terms = {.driver = &GENERIC_REST,
                       .beats = {.of = {heartbeat, commit}, .share_thread = true},
                       .until = MIN(generic->watch.refresh_due, generic->watch.compare_due) - 1,
                       .own_session_ends = NEVER,
                       .refetches_by_timer = true,
                       .sends_no_commits = would_send_no_commits(client)};
    if (plan_behind_fetches(client, &terms) && rest_try_to_begin(client, &terms))
        timer_cancel(client->world->engine, &client->wake);
}
