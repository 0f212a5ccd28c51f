/* JoinGroup and SyncGroup, and what each library does when one of them fails. */
#include "model/client/generic/generic.h"

static Subscription *describe_subscription(const Client *client)
{
    const JoinTraits *traits = &traits_of(client)->join;
    const JoinProgress *join = &generic_of(client)->join;
    const Standing *standing = standing_of(client);
    AssignorList assignors = client->settings->assignors;
    assignors.count = join->listed;
    Subscription *subscription = subscription_new(client->directory.subscribed, &assignors);
    const bool claims_last = traits->claims_last_assignment && standing->is_cooperative;
    subscription->owned = partition_list_ref(claims_last ? join->last_assignment : standing->owned);
    if (traits->names_generation || (partition_list_count(standing->owned) > 0 &&
                                     !traits->claims_lack_generation && !traits->generation_in_user_data))
        subscription->generation = client->membership.identity.generation;
    if (assignor_list_has(&assignors, ASSIGNOR_COOPERATIVE_STICKY) && !traits->claims_lack_generation)
        subscription->cooperative_generation = join->last_generation;
    if (assignor_list_has(&assignors, ASSIGNOR_STICKY)) {
        subscription->sticky_memory = partition_list_ref(join->last_assignment);
        subscription->sticky_generation =
            traits->memory_lacks_generation ? NO_GENERATION : join->last_generation;
    }
    return subscription;
}

static bool may_join(Client *client)
{
    const Traits *traits = traits_of(client);
    if (!generic_has_reached(client, generic_of(client)->join.backoff.until) ||
        client->directory.coordinator == NULL || client->directory.leadership == NULL)
        return false;
    if (traits->rejoin == REJOINS_INSIDE_POLL ? client->call != CALL_POLL : standing_poll_is_overdue(client))
        return false;
    if (client->directory.subscribed.count == 0 && traits->join.awaits_matching_topic &&
        !generic_is_kip848(client))
        return false;
    return generic_of(client)->join.is_second_step || metadata_is_fresh_for_join(client);
}

bool joiner_try(Client *client)
{
    Generic *generic = generic_of(client);
    Standing *standing = &generic->standing;
    JoinProgress *join = &generic->join;
    if (!may_join(client))
        return false;
    standing_set_phase(client, PHASE_JOINING);
    if (standing->must_drop_id)
        standing_drop_id(client);
    standing->wants_rejoin = standing->must_release_all = standing->is_lost = false;
    if (!join->is_second_step) {
        join->listed =
            generic->traits.join.joins_once_for_each_assignor ? 1 : client->settings->assignors.count;
        client_trace(client, &(TraceEvent){.kind = TRACE_JOINING,
                                           .reason = client->membership.reason,
                                           .length = standing->fetch_wait});
        standing->fetch_wait = 0;
    }
    join->is_second_step = false;
    generic->pulse.unanswered_since = MIN(generic->pulse.unanswered_since, client_now(client));
    if (generic_is_kip848(client))
        path_send(client, member848_heartbeat(client, EPOCH_JOINING), generic->traits.heartbeat.timeout);
    else
        path_send(client, joining_request(client, describe_subscription(client)),
                  generic->traits.join.timeout);
    return true;
}

void joiner_prepare(Client *client)
{
    Backoff *backoff = &generic_of(client)->join.backoff;
    const JoinTraits *traits = &traits_of(client)->join;
    const bool plays_search = traits->search_is_among_them && client->directory.coordinator == NULL;
    const int round_trips =
        partition_list_count(standing_of(client)->owned) == 0 ? traits->round_trips_before - plays_search : 0;
    backoff->until = MAX(backoff->until, generic_after_round_trips(client, round_trips));
}

void joiner_back_off(Client *client)
{
    const JoinTraits *traits = &traits_of(client)->join;
    backoff_fail(&generic_of(client)->join.backoff, client_now(client), traits->backoff, traits->backoff_max,
                 &client->jitter);
}

/* Only after a failed SyncGroup does it still know the id with which to leave. */
static void start_over(Client *client, Api api)
{
    if (api == API_SYNC_GROUP)
        standing_send_leave(client, LEAVE_FOR_CLOSE);
    standing_drop_id(client);
    joiner_back_off(client);
}

static void fail_as_stranger(Client *client, KafkaError error)
{
    const JoinTraits *traits = &traits_of(client)->join;
    if (error == ERROR_UNKNOWN_MEMBER_ID || traits->illegal_generation_drops_id)
        standing_drop_id(client);
    if (client->membership.reason != JOIN_SUBSCRIBED && client->membership.reason != JOIN_AFTER_POLL_TIMEOUT)
        client->membership.reason = JOIN_IDENTITY_LOST;
    if (partition_list_count(standing_of(client)->owned) > 0)
        standing_lose(client, JOIN_IDENTITY_LOST);
    if (traits->backs_off_as_stranger)
        joiner_back_off(client);
}

static void fail_for_coordinator(Client *client, Api api, KafkaError error)
{
    const Micros since = generic_of(client)->pulse.unanswered_since;
    if (api != API_FIND_COORDINATOR && client->membership.reason != JOIN_SUBSCRIBED)
        client->membership.reason = JOIN_RETRY;
    if (client_now(client) - since >= traits_of(client)->heartbeat.patience && !generic_is_kip848(client) &&
        partition_list_count(standing_of(client)->owned) > 0)
        standing_lose_patience(client);
    /* A request that has timed out has waited long enough, and the search has a back-off of its own. */
    if (error != ERROR_DISCONNECTED || api == API_FIND_COORDINATOR)
        joiner_back_off(client);
}

void joiner_fail(Client *client, Api api, KafkaError error)
{
    const JoinTraits *traits = &traits_of(client)->join;
    standing_set_phase(client, PHASE_OUTSIDE);
    g_clear_pointer(&client->membership.roster, g_array_unref);
    if (!error_means_wrong_coordinator(error))
        client_trace_error(client, api, error);
    if (error == ERROR_REBALANCE_IN_PROGRESS) {
        if (traits->backs_off_when_overtaken)
            joiner_back_off(client);
    } else if (traits->starts_over_after_error) {
        if (client->membership.reason != JOIN_SUBSCRIBED)
            client->membership.reason = error_is_retriable(error) ? JOIN_RETRY : JOIN_IDENTITY_LOST;
        start_over(client, api);
    } else if (error == ERROR_UNKNOWN_MEMBER_ID || error == ERROR_ILLEGAL_GENERATION) {
        fail_as_stranger(client, error);
    } else if (error_is_retriable(error)) {
        fail_for_coordinator(client, api, error);
    } else if (!client->behaviour->retries_refused_join) {
        client->fatal = error;
    } else if (partition_list_count(standing_of(client)->owned) > 0) {
        standing_lose(client, JOIN_RETRY);
    } else {
        joiner_back_off(client);
    }
}

/* Takes over `roster`, which is NULL from a follower. */
static void send_sync(Client *client, GArray *roster)
{
    Exchange *exchange = client_request(client, API_SYNC_GROUP);
    exchange->request.roster = roster;
    standing_set_phase(client, PHASE_SYNCING);
    /* A fetch that has waited behind the JoinGroup comes first. */
    fetching_send(client);
    path_send(client, exchange, traits_of(client)->join.timeout);
}

void joiner_assign(Client *client)
{
    g_autoptr(GArray) roster = g_steal_pointer(&client->membership.roster);
    SIM_ASSERT(client->world->engine, roster != NULL);
    watch_note_baseline(client);
    const bool skips = generic_of(client)->join.skips_assignment;
    const KafkaError error = client->directory.coordinator == NULL ? ERROR_DISCONNECTED
                             : skips                               ? ERROR_NONE
                                                                   : joining_assign(client, roster);
    if (error != ERROR_NONE)
        joiner_fail(client, API_SYNC_GROUP, error);
    else
        send_sync(client, skips ? NULL : g_steal_pointer(&roster));
}

static void joined(Client *client, Reply *reply)
{
    Membership *membership = &client->membership;
    membership->identity.member_id = reply->member_id;
    membership->identity.generation = reply->generation;
    membership->assignor = reply->assignor;
    membership->roster = g_steal_pointer(&reply->roster);
    generic_of(client)->join.skips_assignment = reply->skip_assignment;
    g_clear_pointer(&generic_of(client)->watch.topics, partition_list_unref);
    if (traits_of(client)->join.follows_vote)
        standing_of(client)->is_cooperative = reply->assignor == ASSIGNOR_COOPERATIVE_STICKY;
    if (client->directory.coordinator == NULL) {
        joiner_fail(client, API_SYNC_GROUP, ERROR_DISCONNECTED);
    } else if (membership->roster == NULL) {
        send_sync(client, NULL);
    } else if (watch_lead(client) || !traits_of(client)->join.assigns_from_cache) {
        standing_set_phase(client, PHASE_LEADING);
        metadata_request_now(client);
    } else {
        joiner_assign(client);
    }
}

/* A library that joins once for each assignor heeds only the last answer. */
static void join_answered(Client *client, Reply *reply)
{
    JoinProgress *join = &generic_of(client)->join;
    const bool needs_id = reply->error == ERROR_MEMBER_ID_REQUIRED;
    if (needs_id ||
        (join->listed < client->settings->assignors.count && reply->error != ERROR_DISCONNECTED)) {
        if (needs_id) {
            client->membership.identity.member_id = reply->member_id;
            client_trace_error(client, API_JOIN_GROUP, reply->error);
        }
        join->listed += !needs_id;
        join->is_second_step = true;
        standing_set_phase(client, PHASE_OUTSIDE);
    } else if (reply->error != ERROR_NONE) {
        joiner_fail(client, API_JOIN_GROUP, reply->error);
    } else {
        joined(client, reply);
    }
}

static void synced(Client *client, const Reply *reply)
{
    JoinProgress *join = &generic_of(client)->join;
    join->backoff.failures = 0;
    partition_list_unref(join->last_assignment);
    join->last_assignment = partition_list_as_set(reply->assignment);
    join->last_generation = client->membership.identity.generation;
    if (generic_is_closing(client)) {
        standing_set_phase(client, PHASE_OUTSIDE);
        return;
    }
    pulse_begin(client, partition_list_count(standing_of(client)->owned) > 0);
    change_take(client, reply->assignment);
}

void joiner_received(Client *client, Exchange *exchange)
{
    const bool is_join = exchange->request.api == API_JOIN_GROUP;
    SIM_ASSERT(client->world->engine, phase_of(client) == (is_join ? PHASE_JOINING : PHASE_SYNCING));
    if (!error_is_retriable(exchange->reply.error))
        generic_of(client)->pulse.unanswered_since = NEVER;
    if (is_join)
        join_answered(client, &exchange->reply);
    else if (exchange->reply.error != ERROR_NONE)
        joiner_fail(client, API_SYNC_GROUP, exchange->reply.error);
    else
        synced(client, &exchange->reply);
}
