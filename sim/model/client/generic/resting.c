/* The generic driver's part in a rest (model/client/rest.h). A library rests only if plain timers send its
 * heartbeats and commits, whatever their answers take. Each look at the topics ends a rest. */
#include "model/client/generic/generic.h"

static void send_beat(Client *client, BeatKind kind)
{
    if (kind == BEAT_COMMIT) {
        commits_want(client, COMMITTER_CLOCK);
        commits_serve(client);
        return;
    }
    generic_of(client)->pulse.unanswered_since = client->rest.resending->sent.at;
    pulse_offer(client);
}

static void resume_after_rest(Client *client, const Beats *beats, Micros answered_at G_GNUC_UNUSED)
{
    generic_of(client)->pulse.due = beats->of[BEAT_HEARTBEAT].due;
    generic_of(client)->desk.clock_due = beats->of[BEAT_COMMIT].due;
    generic_wake_at(client, client_now(client));
}

static const DriverRest GENERIC_REST = {.send = send_beat, .resume = resume_after_rest};

static bool beats_by_plain_timers(const Client *client)
{
    const Traits *traits = traits_of(client);
    return traits->heartbeats == HEARTBEATS_ON_TIMER && !traits->heartbeat.counts_from_reply &&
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

/* A heartbeat that waits behind a parked fetch does not go by its timer. */
static bool is_plainly_idle(const Client *client)
{
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const GenericHolding *holding = generic_holding(client, i);
        const int64_t position = holding->holding.position;
        if (generic_of(client)->desk.clock_due != NEVER && holding->committed != position)
            return false;
    }
    return !traits_of(client)->fetch.shares_connection ||
           !client->fetcher.sources[generic_of(client)->path.broker].in_flight;
}

void resting_try_in_poll(Client *client)
{
    const Generic *generic = generic_of(client);
    const Traits *traits = &generic->traits;
    if (!client->rest.is_allowed || !beats_by_plain_timers(client) || !has_nothing_under_way(client) ||
        (!client->skip.is_on && !is_plainly_idle(client)))
        return;
    const Beat heartbeat = {.due = generic->pulse.due,
                            .period = generic->pulse.interval,
                            .keeps_beat = traits->heartbeat.keeps_beat,
                            .timer = &client->wake};
    const Beat commit = {.due = generic->desk.clock_due,
                         .period = MAX(client->settings->auto_commit_interval, MILLISECOND),
                         .keeps_beat = traits->commit.clock_keeps_beat,
                         .timer = &client->wake};
    const RestTerms terms = {
        .driver = &GENERIC_REST,
        .beats = {.of = {heartbeat, commit}, .share_thread = true},
        .until = MIN(generic->watch.refresh_due, generic->watch.compare_due) - 1,
        .own_session_ends = NEVER,
        .refetches_by_timer = true,
        .sends_no_commits = !client->skip.is_on &&
                            (!traits->commit.names_idle_partitions || client->fetcher.holdings->len == 0)};
    if (rest_try_to_begin(client, &terms))
        timer_cancel(client->world->engine, &client->wake);
}
