/* Offset commits: what they name, when they may go, and which failures are tried again. */
#include "model/client/commit_folding.h"
#include "model/client/generic/generic.h"

/* Whether a commit can be sent. With neither of these it has to wait. */
typedef struct Clearance {
    bool may_send;
    KafkaError fails_with;
} Clearance;

static Clearance clearance_of(Client *client, CommitParty committer, const Errand *errand)
{
    const JoinCommit in_join = traits_of(client)->commit.in_join;
    const MemberPhase phase = phase_of(client);
    const bool is_held =
        in_join == JOIN_COMMIT_WAITS_FOR_GENERATION
            ? (phase != PHASE_STEADY || client->fetcher.unpositioned > 0) && committer != COMMITTER_RELEASE
            : phase < PHASE_ASSIGNING && in_join != JOIN_COMMIT_IS_SENT;
    if (in_join == JOIN_COMMIT_FAILS && (is_held || client->membership.identity.generation == NO_GENERATION))
        return (Clearance){.fails_with = ERROR_COMMIT_FAILED};
    /* A commit that is tried again belongs to the generation of its first attempt. */
    if (is_held)
        return (Clearance){.fails_with = errand->failures > 0 || client->fatal != ERROR_NONE
                                             ? ERROR_COMMIT_FAILED
                                             : ERROR_NONE};
    if (client->directory.coordinator != NULL)
        return (Clearance){.may_send = true};
    const bool gives_up = generic_is_closing(client) || client->fatal != ERROR_NONE ||
                          generic_has_reached(client, errand->deadline);
    return (Clearance){.fails_with = gives_up ? ERROR_DISCONNECTED : ERROR_NONE};
}

/* The application's own commit is of all that it has been handed, but for what it holds back. */
static int64_t committable_offset(const Client *client, const GenericHolding *holding, bool by_application)
{
    const int64_t handed_over = MIN(holding->holding.position, holding->holding.commit_ceiling);
    const bool follows_returns =
        client->spec->handlers > 0 || traits_of(client)->committable == COMMITTABLE_AT_NEXT_POLL;
    return follows_returns && !by_application ? MIN(handed_over, holding->finished) : handed_over;
}

static Exchange *draft_progress(Client *client, bool by_application)
{
    Exchange *draft = client_request(client, API_OFFSET_COMMIT);
    client->listener.catch_up(client->listener.context);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const GenericHolding *holding = generic_holding(client, i);
        const int64_t offset = committable_offset(client, holding, by_application);
        if (holding->holding.position != NO_OFFSET &&
            (offset > holding->committed || traits_of(client)->commit.names_idle_partitions))
            exchange_add_offset(draft, holding->holding.partition, offset);
    }
    return draft;
}

static Exchange *draft_for(Client *client, CommitParty committer)
{
    const GArray *named = generic_of(client)->desk.named;
    if (committer == COMMITTER_APPLICATION && named->len > 0)
        return positions_commit_of(client, (OffsetList){(int)named->len, (const void *)named->data});
    if (client->skip.is_on && committer == COMMITTER_CLOCK)
        return skip_commit_request(client);
    return draft_progress(client, committer == COMMITTER_APPLICATION);
}

static bool names_nothing(const Exchange *draft)
{
    return draft->offset_count == 0 && draft->request.partitions == NULL;
}

static void send_draft(Client *client, Exchange *draft, CommitParty committer)
{
    draft->purpose = (int)committer;
    generic_of(client)->desk.last_sent = client_now(client);
    path_send(client, draft, client->settings->request_timeout);
}

void commits_want(Client *client, CommitParty committer)
{
    Errand *errand = &generic_of(client)->desk.errands[committer];
    const Micros patience = committer == COMMITTER_CLOCK ? 0 : traits_of(client)->commit.patience;
    SIM_ASSERT(client->world->engine, !errand->is_wanted);
    *errand =
        (Errand){.is_wanted = true, .deadline = patience != NEVER ? client_now(client) + patience : NEVER};
    if (committer == COMMITTER_RELEASE)
        generic_wake_at(client, client_now(client));
}

static void fail_errand(Client *client, CommitParty committer, KafkaError error)
{
    const CommitTraits *traits = &traits_of(client)->commit;
    Errand *errand = &generic_of(client)->desk.errands[committer];
    const int attempts = committer == COMMITTER_RELEASE       ? traits->last_attempts
                         : committer == COMMITTER_APPLICATION ? traits->attempts
                                                              : 1;
    const bool may_pass = (error_is_retriable(error) || error == ERROR_STALE_MEMBER_EPOCH) &&
                          client_now(client) < errand->deadline && !generic_is_closing(client) &&
                          client->fatal == ERROR_NONE;
    if (++errand->failures < attempts || may_pass) {
        const int64_t factor = traits->backoff_is_squared ? (int64_t)errand->failures * errand->failures : 1;
        errand->not_before = client_now(client) + MAX(traits->backoff * factor, MILLISECOND);
        generic_wake_at(client, errand->not_before);
        return;
    }
    errand->is_wanted = false;
    client_trace_failed_commits(client, error, 1);
    if (committer == COMMITTER_APPLICATION)
        client->commit_error = error;
}

static void serve_errand(Client *client, CommitParty committer)
{
    Errand *errand = &generic_of(client)->desk.errands[committer];
    if (!errand->is_wanted || errand->in_flight || !generic_has_reached(client, errand->not_before))
        return;
    const Clearance clearance = clearance_of(client, committer, errand);
    Exchange *draft = draft_for(client, committer);
    if (!names_nothing(draft) && clearance.may_send) {
        errand->in_flight = true;
        send_draft(client, draft, committer);
        return;
    }
    errand->is_wanted = !names_nothing(draft);
    exchange_release(draft);
    if (errand->is_wanted && clearance.fails_with != ERROR_NONE)
        fail_errand(client, committer, clearance.fails_with);
}

/* When the poll begins that sees to the clock's next tick. In a skip that is drawn, once for each tick. */
static Micros poll_for_tick(Client *client)
{
    CommitDesk *desk = &generic_of(client)->desk;
    if (!client->skip.is_on)
        return generic_poll_start_from(client, desk->clock_due);
    if (desk->skipped_poll < desk->clock_due && client_now(client) >= desk->clock_due)
        desk->skipped_poll = skipping_next_poll_start(client, client_now(client));
    return MAX(desk->skipped_poll, desk->clock_due);
}

/* A tick waits for a join, for the coordinator, and for the answer to the tick before. */
static void serve_clock(Client *client)
{
    CommitDesk *desk = &generic_of(client)->desk;
    const MemberPhase phase = phase_of(client);
    const bool needs_poll = traits_of(client)->rejoin == REJOINS_INSIDE_POLL;
    const bool runs = phase == PHASE_STEADY || (phase == PHASE_DRAINING && !needs_poll &&
                                                traits_of(client)->commit.in_join == JOIN_COMMIT_WAITS);
    if (desk->clock_due == NEVER || !runs || (needs_poll && client->call != CALL_POLL) ||
        desk->errands[COMMITTER_CLOCK].is_wanted || client->directory.coordinator == NULL ||
        !generic_has_reached(client, needs_poll ? poll_for_tick(client) : desk->clock_due))
        return;
    const Micros now = client_now(client);
    const Micros interval = MAX(client->settings->auto_commit_interval, MILLISECOND);
    if (traits_of(client)->commit.clock_keeps_beat)
        desk->clock_due = micros_align_up(now + 1, desk->clock_due, interval);
    else
        desk->clock_due = now + interval;
    generic_wake_at(client, desk->clock_due);
    commits_want(client, COMMITTER_CLOCK);
}

static void serve_put_off(Client *client)
{
    CommitDesk *desk = &generic_of(client)->desk;
    if (desk->put_off == NULL)
        return;
    const Clearance clearance = clearance_of(client, COMMITTER_NOBODY, &(Errand){.deadline = NEVER});
    if (clearance.may_send) {
        desk->put_off->request.identity = client->membership.identity;
        client_send_or_fold(client, g_steal_pointer(&desk->put_off));
    } else if (clearance.fails_with != ERROR_NONE) {
        client_trace_failed_commits(client, clearance.fails_with, desk->put_off->folded + 1);
        g_clear_pointer(&desk->put_off, exchange_release);
    }
}

void commits_serve(Client *client)
{
    serve_put_off(client);
    serve_clock(client);
    for (CommitParty committer = 0; committer < COMMITTER_HANDLER; committer++)
        serve_errand(client, committer);
}

/* A library that commits records, and not positions, names them whoever owns their partitions by then. */
void commits_begin_for_application(Client *client, OffsetList offsets)
{
    const Delivery *delivery = &generic_of(client)->delivery;
    GArray *named = g_array_set_size(generic_of(client)->desk.named, 0);
    commits_want(client, COMMITTER_APPLICATION);
    if (offsets.count > 0) {
        g_array_append_vals(named, offsets.offsets, (guint)offsets.count);
    } else if (traits_of(client)->commit.in_join != JOIN_COMMIT_WAITS_FOR_GENERATION) {
        return;
    } else if (delivery->batch_is_orphan && client->spec->workers == 0) {
        for (int i = 0; i < delivery->batch.range_count; i++) {
            const BatchRange range = delivery->batch.ranges[i];
            g_array_append_vals(named, &(PartitionOffset){range.partition, range.offsets.end}, 1);
        }
    } else if (phase_of(client) != PHASE_STEADY) {
        Exchange *draft = draft_progress(client, true);
        g_array_append_vals(named, draft->offsets, (guint)draft->offset_count);
        exchange_release(draft);
    }
}

static void submit_without_waiting(Client *client, Exchange *draft)
{
    CommitDesk *desk = &generic_of(client)->desk;
    draft->purpose = COMMITTER_NOBODY;
    if (!names_nothing(draft) && desk->put_off == NULL) {
        desk->put_off = draft;
    } else {
        if (!names_nothing(draft))
            commit_fold(desk->put_off, draft);
        exchange_release(draft);
    }
    serve_put_off(client);
}

void commits_without_waiting(Client *client, OffsetList offsets)
{
    submit_without_waiting(client, offsets.count > 0 ? positions_commit_of(client, offsets)
                                                     : draft_progress(client, true));
}

/* If the coordinator has just been lost, these would have been in flight. */
void commits_send_bulk(Client *client, Exchange *commits)
{
    if (client->directory.coordinator != NULL) {
        submit_without_waiting(client, commits);
        return;
    }
    client_trace_failed_commits(client, ERROR_DISCONNECTED, commits->folded + 1);
    exchange_release(commits);
}

void commits_flush(Client *client)
{
    Exchange *draft = draft_progress(client, false);
    if (names_nothing(draft))
        exchange_release(draft);
    else
        send_draft(client, draft, COMMITTER_NOBODY);
}

static bool handler_commits(const Client *client, const GenericHolding *holding)
{
    const Micros interval = client->settings->auto_commit_interval;
    const int64_t threshold = traits_of(client)->commit.threshold;
    /* A single handler is played by a loop that makes its own commits. */
    if (client->spec->commit != COMMIT_AUTO)
        return client->spec->handlers > 1;
    if (client->spec->auto_commit_time != AUTO_COMMIT_AFTER_FETCH || standing_of(client)->is_lost)
        return false;
    if (!holding_is_buffered(&holding->holding) ||
        (interval > 0 && client_now(client) >= generic_of(client)->desk.last_sent + interval))
        return true;
    int64_t uncommitted = 0;
    for (guint i = 0; i < client->fetcher.holdings->len && threshold > 0; i++)
        uncommitted += generic_holding(client, i)->finished - generic_holding(client, i)->committed;
    return threshold > 0 && uncommitted >= threshold;
}

HandlerState commits_for_handler(Client *client, const GenericHolding *holding)
{
    if (!handler_commits(client, holding))
        return HANDLER_IDLE;
    const Clearance clearance = clearance_of(client, COMMITTER_HANDLER, &(Errand){0});
    if (clearance.fails_with != ERROR_NONE) {
        client_trace_failed_commits(client, clearance.fails_with, 1);
        if (traits_of(client)->heartbeat.rejoins_at_any_error)
            standing_lose_patience(client);
        return HANDLER_IDLE;
    }
    if (!clearance.may_send)
        return HANDLER_MAY_COMMIT;
    Exchange *draft = draft_progress(client, false);
    if (names_nothing(draft)) {
        exchange_release(draft);
        return HANDLER_IDLE;
    }
    draft->serial = (uint64_t)holding->holding.partition;
    send_draft(client, draft, COMMITTER_HANDLER);
    return HANDLER_AWAITS_COMMIT;
}

static void note_committed(const Client *client, const Exchange *exchange)
{
    for (int i = 0; i < exchange->offset_count; i++) {
        Holding *holding = holdings_find(client, exchange->offsets[i].partition);
        if (holding != NULL && holding->position != NO_OFFSET)
            ((GenericHolding *)holding)->committed = exchange->offsets[i].offset;
    }
}

static void heed_refusal(Client *client, const Exchange *exchange)
{
    const KafkaError error = exchange->reply.error;
    const CommitTraits *traits = &traits_of(client)->commit;
    const Identity *sent = &exchange->request.identity;
    const Identity *ours = &client->membership.identity;
    const bool is_current = sent->member_id == ours->member_id && sent->generation == ours->generation;
    if (error == ERROR_STALE_MEMBER_EPOCH) {
        generic_of(client)->pulse.due = client_now(client);
    } else if (error == ERROR_FENCED_INSTANCE_ID && traits_of(client)->heartbeat.ignores_fencing &&
               (exchange->purpose == COMMITTER_CLOCK || exchange->purpose == COMMITTER_NOBODY)) {
        client->fatal = error;
    } else if (error_is_retriable(error)) {
        if (traits_of(client)->heartbeat.rejoins_at_any_error && traits->refusal_rejoins)
            standing_lose_patience(client);
    } else if ((traits->refusal_rejoins || error == ERROR_FENCED_INSTANCE_ID) &&
               (is_current || phase_of(client) < PHASE_ASSIGNING) &&
               (error != ERROR_REBALANCE_IN_PROGRESS || traits->in_join != JOIN_COMMIT_WAITS)) {
        standing_refused(client, API_OFFSET_COMMIT, error);
    }
}

void commits_received(Client *client, const Exchange *exchange)
{
    const CommitParty committer = (CommitParty)exchange->purpose;
    const KafkaError error = exchange->reply.error;
    if (error == ERROR_NONE)
        note_committed(client, exchange);
    else
        heed_refusal(client, exchange);
    if (committer < COMMITTER_HANDLER) {
        Errand *errand = &generic_of(client)->desk.errands[committer];
        SIM_ASSERT(client->world->engine, errand->in_flight);
        errand->in_flight = false;
        if (error == ERROR_NONE)
            errand->is_wanted = false;
        else
            fail_errand(client, committer, error);
        return;
    }
    if (error != ERROR_NONE)
        client_trace_failed_commits(client, error, exchange->folded + 1);
    GenericHolding *holding = committer == COMMITTER_HANDLER
                                  ? (GenericHolding *)holdings_find(client, (int)exchange->serial)
                                  : NULL;
    generic_of(client)->pulse.has_ended_batch = true;
    if (holding != NULL && holding->handler == HANDLER_AWAITS_COMMIT)
        handlers_free(client, holding);
}
