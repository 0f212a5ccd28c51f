/* JoinGroup and SyncGroup, which the main thread sends whether the application polls or not. */
#include "model/client/rdkafka/rdkafka.h"

#define JOIN_PACE SECOND
#define TIMEOUT_MARGIN (3 * SECOND)

static Subscription *describe_subscription(const Client *client)
{
    Subscription *subscription = subscription_new(client->directory.subscribed, &client->settings->assignors);
    subscription->owned = holdings_list(client);
    subscription->cooperative_generation = client->membership.cooperative_generation;
    if (rdkafka_of(client)->behaviour.subscription_carries_generation)
        subscription->generation = client->membership.cooperative_generation;
    return subscription;
}

/* A member joins with the topics that its pattern matched at its last periodic refresh, unless that is older
 * than metadata.max.age.ms. It stays out while nothing matches (rd_kafka_cgrp_join). */
static bool pattern_lets_join(Client *client)
{
    const Directory *directory = &client->directory;
    if (client->spec->pattern == NULL)
        return true;
    if (client_now(client) - directory->matched_at <= MAX(client->settings->metadata_max_age, 2 * JOIN_PACE))
        return directory->subscribed.count > 0;
    rdkafka_of(client)->refreshing = true;
    metadata_request_now(client);
    return false;
}

/* After a poll timeout the member tries each second, and joins once the application has polled again (join).
 */
void join_try(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    const ClientSettings *settings = client->settings;
    status->join_tried_at = client_now(client);
    status->next_join_at = client_now(client) + JOIN_PACE;
    if ((status->poll_overdue && thread_poll_is_overdue(client)) || !pattern_lets_join(client))
        return;
    Exchange *exchange = joining_request(client, describe_subscription(client));
    if (!status->got_id)
        client_trace(client, &(TraceEvent){.kind = TRACE_JOINING, .reason = client->membership.reason});
    status->got_id = status->poll_overdue = status->topics_changed = false;
    status->awaiting_reply = true;
    handover_set_stage(client, STAGE_JOINING);
    client_send(client, client->directory.coordinator, exchange,
                settings->max_poll_interval + TIMEOUT_MARGIN);
}

/* Takes over `roster`, which is NULL from a follower. */
static void send_sync(Client *client, GArray *roster)
{
    Exchange *exchange = client_request(client, API_SYNC_GROUP);
    exchange->request.roster = roster;
    SIM_ASSERT(client->world->engine, !rdkafka_of(client)->status.awaiting_reply);
    rdkafka_of(client)->status.awaiting_reply = true;
    handover_set_stage(client, STAGE_SYNCING);
    client_send(client, client->directory.coordinator, exchange,
                client->settings->session_timeout + TIMEOUT_MARGIN);
}

void join_assign(Client *client)
{
    SIM_ASSERT(client->world->engine, client->membership.roster != NULL);
    if (route_is_up(client) && joining_assign(client, client->membership.roster) == ERROR_NONE)
        send_sync(client, g_steal_pointer(&client->membership.roster));
    else
        handover_rejoin(client, JOIN_RETRY);
}

/* No refusal but fencing is fatal: the application gets an error, and the member tries again. A cooperative
 * member that turns out to be a stranger loses what it held. */
static void try_again(Client *client, Api api, KafkaError error)
{
    const bool is_stranger =
        error == ERROR_ILLEGAL_GENERATION ||
        error == (api == API_JOIN_GROUP ? ERROR_MEMBER_ID_REQUIRED : ERROR_UNKNOWN_MEMBER_ID);
    JoinReason reason = error_is_retriable(error) ? JOIN_RETRY : client->membership.reason;
    if (!error_means_wrong_coordinator(error))
        client_trace_error(client, api, error);
    if (error == ERROR_FENCED_INSTANCE_ID)
        client->fatal = error;
    if (error == ERROR_UNKNOWN_MEMBER_ID || error == ERROR_ILLEGAL_GENERATION) {
        status_drop_identity(client, error);
        reason = JOIN_IDENTITY_LOST;
    }
    if (is_stranger && rdkafka_of(client)->handover.incremental)
        handover_revoke_all(client, true, reason);
    else
        handover_rejoin(client, reason);
}

/* The leader always asks for metadata before it assigns (handle_JoinGroup). */
static void joined(Client *client, Reply *reply)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    Membership *membership = &client->membership;
    status->got_id = reply->error == ERROR_MEMBER_ID_REQUIRED;
    if (reply->error == ERROR_NONE || status->got_id)
        membership->identity.member_id = reply->member_id;
    if (reply->error != ERROR_NONE) {
        if (!status->got_id)
            status->next_join_at = status->join_tried_at + 2 * JOIN_PACE;
        else if (!rdkafka_of(client)->behaviour.paces_second_join_step)
            status->next_join_at = 0;
        try_again(client, API_JOIN_GROUP, reply->error);
        return;
    }
    SIM_ASSERT(client->world->engine, reply->member_id != NO_MEMBER_ID && reply->generation != NO_GENERATION);
    membership->identity.generation = reply->generation;
    membership->assignor = reply->assignor;
    membership->roster = g_steal_pointer(&reply->roster);
    if (membership->roster != NULL) {
        handover_set_stage(client, STAGE_LEADING);
        metadata_request_now(client);
    } else if (route_is_up(client)) {
        send_sync(client, NULL);
    } else {
        handover_rejoin(client, JOIN_RETRY);
    }
}

static void synced(Client *client, const Reply *reply)
{
    if (reply->error != ERROR_NONE) {
        try_again(client, API_SYNC_GROUP, reply->error);
        return;
    }
    rdkafka_of(client)->status.session_ends = client_now(client) + client->settings->session_timeout;
    if (rdkafka_of(client)->handover.incremental)
        client->membership.cooperative_generation = client->membership.identity.generation;
    handover_take(client, reply->assignment);
}

void join_received(Client *client, Exchange *exchange)
{
    const Stage stage = rdkafka_of(client)->handover.stage;
    SIM_ASSERT(client->world->engine, rdkafka_of(client)->status.awaiting_reply);
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    if (rdkafka_of(client)->queue.batch.records > client->settings->max_poll_records)
        client->listener.catch_up(client->listener.context);
    rdkafka_of(client)->status.awaiting_reply = false;
    if (exchange->request.api == API_JOIN_GROUP && stage == STAGE_JOINING)
        joined(client, &exchange->reply);
    else if (exchange->request.api == API_SYNC_GROUP && stage == STAGE_SYNCING)
        synced(client, &exchange->reply);
}
