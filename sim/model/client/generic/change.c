/* How partitions are given up and taken, under either protocol.
 *
 * A release first drains, which is where the libraries differ most. It then commits and runs the callback, in
 * the library's order, and goes on to its sequel. A cooperative member releases nothing before it joins, and
 * what moves after it has synced. */
#include "model/client/generic/generic.h"

static void replace_list(PartitionList **list, PartitionList *next)
{
    partition_list_unref(*list);
    *list = next;
}

static void stop_reading(Client *client)
{
    client->listener.catch_up(client->listener.context);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        if (!partition_list_has(standing_of(client)->leaving, holding->holding.partition))
            continue;
        holding->is_leaving = true;
        holding->awaits_fetch = traits_of(client)->release.awaits_fetches && holding->holding.requested &&
                                fetching_is_in_flight(client, holding);
    }
    delivery_wind_down(client);
}

static bool waits_for_poll(const Client *client)
{
    const RejoinWait rejoin = traits_of(client)->rejoin;
    return rejoin == REJOINS_BETWEEN_POLLS || rejoin == REJOINS_INSIDE_POLL;
}

void change_release(Client *client, PartitionList *partitions, Sequel sequel)
{
    Standing *standing = standing_of(client);
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    /* The fetches that a skip has left out would be in flight now. */
    if (generic_of(client)->delivery.resumes_fetches)
        fetching_send(client);
    standing_set_phase(client, PHASE_DRAINING);
    replace_list(&standing->leaving,
                 partitions != NULL ? partition_list_ref(partitions) : partition_list_new(0));
    standing->sequel = sequel;
    standing->began = client_now(client);
    standing->only_fetches_since = NEVER;
    standing->has_committed = false;
    standing->has_called_back = sequel == SEQUEL_LEAVE && traits_of(client)->release.closes_without_callback;
    if (!waits_for_poll(client))
        stop_reading(client);
    if (traits_of(client)->release.disowns_at_once && standing->leaving->count > 0) {
        standing->has_called_back = true;
        client_call_listener(client, standing->is_lost ? TRACE_LOST : TRACE_REVOKED, standing->leaving);
    }
}

/* A poll that waits for a fetch notices a rebalance only when it starts afresh, but its own join at once. */
static bool application_is_back(Client *client)
{
    if (client->call != CALL_POLL)
        return generic_is_closing(client);
    return traits_of(client)->rejoin == REJOINS_BETWEEN_POLLS || standing_of(client)->sequel != SEQUEL_JOIN ||
           generic_has_reached(client, generic_poll_start_from(client, standing_of(client)->began));
}

static bool is_drained(Client *client)
{
    if (waits_for_poll(client))
        return application_is_back(client);
    Standing *standing = standing_of(client);
    bool is_idle = true;
    bool awaits_fetch = false;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        if (!holding->is_leaving)
            continue;
        if (client->spec->handlers > 0 && (generic_is_closing(client) || client->fetcher.paused))
            handlers_drop(client, holding, 0);
        holding->awaits_fetch = holding->awaits_fetch && fetching_is_in_flight(client, holding);
        awaits_fetch |= holding->awaits_fetch;
        is_idle &= holding->handler == HANDLER_IDLE && holding->place.data == NULL;
    }
    if (!is_idle)
        return false;
    standing->only_fetches_since = MIN(standing->only_fetches_since, client_now(client));
    standing->fetch_wait = client_now(client) - standing->only_fetches_since;
    return !awaits_fetch && generic_has_reached(client, pulse_idle_loops_rest_until(client));
}

/* The trace follows one cause of delay at a time, so it hears of a callback only if no record is in work. */
static void begin_callback(Client *client, MemberPhase phase, TraceKind kind, const PartitionList *partitions)
{
    Standing *standing = standing_of(client);
    const Micros now = client_now(client);
    standing_set_phase(client, phase);
    standing->callback_ends = now + client_call_listener(client, kind, partitions);
    if (standing->callback_ends == now || client->call == CALL_NONE ||
        generic_of(client)->delivery.occupied > 0)
        return;
    standing->busy_since = now;
    client_trace(client, &(TraceEvent){.kind = TRACE_BUSY, .cause = CAUSE_CALLBACK, .since = now});
}

static bool callback_has_ended(Client *client)
{
    Standing *standing = standing_of(client);
    if (!generic_has_reached(client, standing->callback_ends))
        return false;
    if (standing->busy_since != NEVER)
        client_trace(client, &(TraceEvent){.kind = TRACE_BUSY_ENDED,
                                           .length = client_now(client) - standing->busy_since});
    standing->busy_since = NEVER;
    return true;
}

static void drop_holdings(Client *client, const PartitionList *kept)
{
    client->listener.catch_up(client->listener.context);
    delivery_drop(client, NULL);
    holdings_replace(client, kept);
    generic_of(client)->delivery.batch_is_orphan = true;
}

static void assign_target(Client *client)
{
    Standing *standing = standing_of(client);
    const bool goes_on = partition_list_count(standing->owned) > 0;
    g_autoptr(PartitionList) added = partition_list_minus(standing->target, standing->owned);
    if (!goes_on)
        drop_holdings(client, traits_of(client)->release.regains_positions ? standing->target : NULL);
    holdings_replace(client, standing->target);
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        generic_holding(client, i)->is_leaving = false;
    replace_list(&standing->owned, g_steal_pointer(&standing->target));
    if (traits_of(client)->commit.clock_restarts && client->settings->auto_commit &&
        (!goes_on || traits_of(client)->commit.clock_restarts_in_coop))
        generic_of(client)->desk.clock_due = client_now(client) + client->settings->auto_commit_interval;
    generic_of(client)->desk.last_sent = client_now(client);
    watch_begin(client);
    begin_callback(client, PHASE_ASSIGNING, TRACE_ASSIGNED, added);
}

/* The fetch that the last look-up has waited for is followed by another before the next look-up is sent. */
static void look_up_next(Client *client)
{
    Standing *standing = standing_of(client);
    int broker = generic_of(client)->path.broker;
    fetching_send(client);
    if (standing->metadata_look_ups > 0) {
        standing->metadata_look_ups--;
        broker = (int)(random_next_bits(&client->jitter) % (uint64_t)client->cluster->spec->brokers);
    } else if (standing->offset_look_ups > 0) {
        standing->offset_look_ups--;
    } else {
        assign_target(client);
        return;
    }
    const FetchSource *source = &client->fetcher.sources[broker];
    standing_set_phase(client, PHASE_ASSIGNING);
    standing->callback_ends = generic_after_round_trips(client, 1);
    if (source->in_flight)
        standing->callback_ends = MAX(standing->callback_ends, source->received_at);
}

/* A library that shares its connections and goes on fetching has each look-up wait behind a fetch. It asks
 * any broker for the metadata of each topic that it gains, and its coordinator for each partition's offset.
 */
static void look_up_target(Client *client)
{
    Standing *standing = standing_of(client);
    if (!traits_of(client)->fetch.shares_connection || partition_list_count(standing->owned) == 0) {
        assign_target(client);
        return;
    }
    const int *topic_of = client->world->scenario->topic_of_partition;
    g_autoptr(PartitionList) added = partition_list_minus(standing->target, standing->owned);
    standing->offset_look_ups = added->count;
    for (int i = 0; i < added->count; i++)
        standing->metadata_look_ups += i == 0 || topic_of[added->ids[i]] != topic_of[added->ids[i - 1]];
    look_up_next(client);
}

/* A member whose group has turned eager gives up all that it has, even what it is given again. */
static void reconcile(Client *client)
{
    Standing *standing = standing_of(client);
    g_autoptr(PartitionList) moving =
        partition_list_minus(standing->owned, standing->is_cooperative ? standing->target : NULL);
    standing->owes_second_join = moving->count > 0 && standing->is_cooperative && !generic_is_kip848(client);
    if (moving->count > 0)
        change_release(client, moving, SEQUEL_ASSIGN);
    else
        look_up_target(client);
}

/* Under the consumer protocol the member first ends its session as it would for a cooperative join. */
void change_take(Client *client, const PartitionList *assignment)
{
    replace_list(&standing_of(client)->target, partition_list_as_set(assignment));
    if (phase_of(client) == PHASE_STEADY)
        change_release(client, NULL, SEQUEL_RECONCILE);
    else
        reconcile(client);
}

static void end_release(Client *client)
{
    Standing *standing = standing_of(client);
    const ReleaseTraits *release = &traits_of(client)->release;
    replace_list(&standing->owned, partition_list_minus(standing->owned, standing->leaving));
    if (standing->owned->count > 0)
        holdings_replace(client, standing->owned);
    else if (!release->keeps_positions || (standing->is_lost && release->regains_positions))
        drop_holdings(client, NULL);
    const bool is_overtaken = standing->must_release_all || generic_is_closing(client);
    if (standing->sequel == SEQUEL_LEAVE) {
        standing_set_phase(client, standing_send_leave(client, LEAVE_FOR_CLOSE) ? PHASE_LEAVING : PHASE_GONE);
    } else if (standing->sequel == SEQUEL_JOIN || is_overtaken) {
        standing_set_phase(client, PHASE_OUTSIDE);
        if (standing->is_lost && traits_of(client)->join.backs_off_after_loss && !generic_is_kip848(client))
            joiner_back_off(client);
        joiner_prepare(client);
    } else if (standing->sequel == SEQUEL_RECONCILE) {
        reconcile(client);
    } else {
        look_up_target(client);
    }
}

static bool commits_on_release(const Client *client)
{
    const Standing *standing = standing_of(client);
    const ReleaseTraits *release = &traits_of(client)->release;
    if (client->spec->commit != COMMIT_AUTO || client->spec->auto_commit_time == AUTO_COMMIT_BEFORE_WORK)
        return false;
    return standing->is_lost ? release->commits_when_lost
                             : standing->leaving->count > 0 || release->commits_to_rejoin;
}

/* Begins whichever of the commit and the callback comes next, or else the sequel. */
static void go_on_releasing(Client *client)
{
    Standing *standing = standing_of(client);
    const bool owes_callback = !standing->has_called_back && standing->leaving->count > 0;
    if (!standing->has_committed && commits_on_release(client) &&
        (traits_of(client)->release.commits_first || !owes_callback)) {
        standing->has_committed = true;
        standing_set_phase(client, PHASE_COMMITTING);
        commits_want(client, COMMITTER_RELEASE);
    } else if (owes_callback) {
        standing->has_called_back = true;
        begin_callback(client, PHASE_REVOKING, standing->is_lost ? TRACE_LOST : TRACE_REVOKED,
                       standing->leaving);
    } else {
        end_release(client);
    }
}

static void settle_in(Client *client)
{
    Standing *standing = standing_of(client);
    Pulse *pulse = &generic_of(client)->pulse;
    standing_set_phase(client, PHASE_STEADY);
    if (traits_of(client)->heartbeat.silent_in_assigned)
        pulse->due = client_now(client) + pulse->interval;
    if (generic_is_kip848(client)) {
        replace_list(&client->membership.acknowledged, partition_list_ref(standing->owned));
        pulse->due = client_now(client);
    }
    if (standing->has_dead_thread)
        client->fatal = ERROR_HEARTBEAT_THREAD_FAILED;
    if (standing->owes_second_join)
        standing_request_rejoin(client, JOIN_PARTITIONS_REVOKED);
    generic_wake_at(client, client_now(client));
}

bool change_step(Client *client)
{
    const MemberPhase phase = phase_of(client);
    if (phase == PHASE_ASSIGNING && callback_has_ended(client)) {
        if (standing_of(client)->target != NULL)
            look_up_next(client);
        else
            settle_in(client);
    } else if (phase == PHASE_DRAINING && is_drained(client)) {
        if (waits_for_poll(client))
            stop_reading(client);
        go_on_releasing(client);
    } else if ((phase == PHASE_COMMITTING &&
                !generic_of(client)->desk.errands[COMMITTER_RELEASE].is_wanted) ||
               (phase == PHASE_REVOKING && callback_has_ended(client))) {
        go_on_releasing(client);
    } else {
        return false;
    }
    return true;
}
