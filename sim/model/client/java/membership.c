/* A member's identity in a classic group, and its JoinGroup, SyncGroup and LeaveGroup requests. */
#include "model/client/java/java.h"

#define JOIN_TIMEOUT_MARGIN (5 * SECOND)

/* Only a cooperative member that commits by the clock carries on through a rebalance as if there were none.
 */
void membership_request_rejoin(Client *client, JoinReason reason)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    if (!join->rejoin_needed || reason == JOIN_AFTER_POLL_TIMEOUT)
        membership->reason = reason;
    join->rejoin_needed = true;
    if ((client->skip.is_on || !client->settings->auto_commit) && !client_can_skip(client))
        client_interrupt(client, ASSUMED_MEMBERSHIP);
}

static void reset_state(Client *client, bool keep_id, JoinReason reason)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    join->state = MEMBER_UNJOINED;
    membership->identity.generation = NO_GENERATION;
    if (!keep_id)
        membership->identity.member_id = NO_MEMBER_ID;
    if (java_of(client)->behaviour.prepares_again_after_reset)
        join->prepared = false;
    join->rejoin_needed = true;
    membership->reason = reason;
}

void membership_drop_identity(Client *client, KafkaError why)
{
    const bool only_generation = why == ERROR_ILLEGAL_GENERATION || why == ERROR_REBALANCE_IN_PROGRESS;
    reset_state(client, only_generation && java_of(client)->behaviour.keeps_id_on_illegal_generation,
                JOIN_IDENTITY_LOST);
}

bool membership_error_applies(const Client *client, const Exchange *exchange)
{
    const Identity *sent = &exchange->request.identity;
    const Identity *present = &client->membership.identity;
    return !java_of(client)->behaviour.ignores_outdated_errors ||
           (sent->member_id == present->member_id && sent->generation == present->generation);
}

/* A member that keeps its place sends nothing, and the place is held until its session ends. */
void membership_leave(Client *client)
{
    const Membership *membership = &client->membership;
    const JoinState *join = &java_of(client)->join;
    if (joining_gives_up_place(client, client_leave_cause(client)) &&
        membership->identity.member_id != NO_MEMBER_ID && join->state != MEMBER_UNJOINED &&
        client->directory.coordinator != NULL)
        client_send(client, client->directory.coordinator, client_request(client, API_LEAVE_GROUP),
                    client->settings->request_timeout);
    reset_state(client, false, JOIN_AFTER_POLL_TIMEOUT);
}

static Subscription *describe_subscription(const Client *client)
{
    const Membership *membership = &client->membership;
    const JoinState *join = &java_of(client)->join;
    const JavaBehaviour *behaviour = &java_of(client)->behaviour;
    Subscription *subscription = subscription_new(client->directory.subscribed, &client->settings->assignors);
    subscription->owned =
        behaviour->sorts_owned_partitions ? holdings_list(client) : buffer_holdings_as_drained(client);
    subscription->sticky_memory = partition_list_ref(join->sticky_memory);
    if (behaviour->sticky_claims_carry_generation)
        subscription->sticky_generation = join->sticky_generation;
    if (behaviour->cooperative_claims_carry_generation)
        subscription->cooperative_generation = membership->cooperative_generation;
    if (behaviour->subscription_carries_generation)
        subscription->generation = membership->identity.generation;
    return subscription;
}

void membership_send_join(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    const ClientSettings *settings = client->settings;
    /* An eager member has revoked everything by now. */
    SIM_ASSERT(client->world->engine, join->prepared && (assignor_list_is_cooperative(&settings->assignors) ||
                                                         client->fetcher.holdings->len == 0));
    Exchange *exchange = joining_request(client, describe_subscription(client));
    if (join->state != MEMBER_JOINING)
        client_trace(client, &(TraceEvent){.kind = TRACE_JOINING, .reason = membership->reason});
    join->state = MEMBER_JOINING;
    join->step = STEP_AWAITING;
    const Micros own_timeout = java_of(client)->behaviour.join_has_own_timeout
                                   ? exchange->request.rebalance_timeout + JOIN_TIMEOUT_MARGIN
                                   : 0;
    client_send(client, client->directory.coordinator, exchange, MAX(settings->request_timeout, own_timeout));
}

static void end_refusal_of_commits(const Client *client)
{
    if (commit_is_refused_in_join(client))
        client_interrupt(client, ASSUMED_MEMBERSHIP);
}

void membership_fail_join(Client *client, KafkaError error)
{
    end_refusal_of_commits(client);
    java_of(client)->join.step = STEP_FAILED;
    java_of(client)->join.failure = error;
}

void membership_send_sync(Client *client, GArray *roster)
{
    Exchange *exchange = client_request(client, API_SYNC_GROUP);
    exchange->request.roster = roster;
    if (client->directory.coordinator != NULL) {
        client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
    } else {
        exchange_release(exchange);
        membership_fail_join(client, ERROR_COORDINATOR_NOT_AVAILABLE);
    }
}

static void fail_by_reply(Client *client, const Exchange *exchange)
{
    const KafkaError error = exchange->reply.error;
    const Api api = exchange->request.api;
    const bool is_stale = error == ERROR_UNKNOWN_MEMBER_ID || error == ERROR_ILLEGAL_GENERATION;
    if ((is_stale && membership_error_applies(client, exchange)) ||
        (error == ERROR_REBALANCE_IN_PROGRESS && api == API_SYNC_GROUP &&
         java_of(client)->behaviour.sync_rejection_drops_generation))
        membership_drop_identity(client, error);
    if (!error_means_wrong_coordinator(error))
        client_trace_error(client, api, error);
    membership_fail_join(client, error);
}

void membership_join_received(Client *client, Exchange *exchange)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    Reply *reply = &exchange->reply;
    SIM_ASSERT(client->world->engine, join->step == STEP_AWAITING);
    if (reply->error == ERROR_MEMBER_ID_REQUIRED)
        membership->identity.member_id = reply->member_id;
    if (reply->error != ERROR_NONE) {
        fail_by_reply(client, exchange);
        return;
    }
    if (join->state != MEMBER_JOINING) {
        /* It was reset while the request was under way. */
        membership_fail_join(client, ERROR_COORDINATOR_NOT_AVAILABLE);
        return;
    }
    SIM_ASSERT(client->world->engine, reply->member_id != NO_MEMBER_ID && reply->generation != NO_GENERATION);
    join->state = MEMBER_SYNCING;
    membership->identity.member_id = reply->member_id;
    membership->identity.generation = reply->generation;
    membership->assignor = reply->assignor;
    join->skip_assignment = reply->skip_assignment;
    membership->roster = g_steal_pointer(&reply->roster);
    if (java_of(client)->behaviour.heartbeats_before_sync)
        heartbeat_start(client);
    if (membership->roster != NULL) {
        leader_begin(client);
    } else {
        g_clear_pointer(&join->watched_topics, partition_list_unref);
        membership_send_sync(client, NULL);
    }
}

void membership_sync_received(Client *client, Exchange *exchange)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    SIM_ASSERT(client->world->engine, join->step == STEP_AWAITING);
    if (exchange->reply.error != ERROR_NONE) {
        fail_by_reply(client, exchange);
    } else if (join->state != MEMBER_SYNCING) {
        membership_fail_join(client, ERROR_ILLEGAL_GENERATION);
    } else {
        SIM_ASSERT(client->world->engine,
                   membership->identity.generation == exchange->request.identity.generation);
        end_refusal_of_commits(client);
        join->state = MEMBER_STABLE;
        join->step = STEP_SYNCED;
        join->rejoin_needed = false;
        partition_list_unref(join->assignment);
        join->assignment = g_steal_pointer(&exchange->reply.assignment);
        if (!java_of(client)->behaviour.heartbeats_before_sync)
            heartbeat_start(client);
    }
}
