/* A member of a classic group: its heartbeats, its own watch on the session, and when it joins. */
#include "model/client/rdkafka/rdkafka.h"

#define LEAVE_TIMEOUT (5 * SECOND)

void standing_drop_identity(Client *client, KafkaError why)
{
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    if (why == ERROR_ILLEGAL_GENERATION)
        client->membership.identity.generation = NO_GENERATION;
    else
        client->membership.identity.member_id = NO_MEMBER_ID;
}

static bool is_active(const Client *client)
{
    return route_is_up(client) && client->fatal == ERROR_NONE && client->call != CALL_CLOSE;
}

/* One is in flight at most, and none from the join until the assignment has come (join_state_serve). */
static bool may_heartbeat(const Client *client)
{
    const Standing *standing = &client->rdkafka->standing;
    return client->rdkafka->handover.stage > STAGE_SYNCING &&
           client->rdkafka->handover.stage != STAGE_RELEASING && !standing->heartbeat_in_flight &&
           is_active(client);
}

static bool may_join(const Client *client)
{
    return client->rdkafka->handover.stage == STAGE_OUTSIDE && !client->rdkafka->standing.awaiting_reply &&
           client->directory.leadership != NULL && is_active(client);
}

static Micros session_ends(const Client *client)
{
    return client->behaviour->expires_own_session && client->rdkafka->handover.stage == STAGE_STEADY
               ? client->rdkafka->standing.session_ends
               : NEVER;
}

/* Where Java only looks for its coordinator again, this gives up its id and its partitions
 * (session_timeout_check). */
static void lapse(Client *client)
{
    client->rdkafka->standing.session_ends = NEVER;
    client_trace_error(client, API_HEARTBEAT, ERROR_SESSION_LAPSED);
    standing_drop_identity(client, ERROR_UNKNOWN_MEMBER_ID);
    handover_lose_all(client, JOIN_SESSION_LAPSED);
}

/* Any member rejoins for new partitions, not only the leader (metadata_update_check). */
static void rejoin_for(Client *client, JoinReason reason)
{
    if (client->rdkafka->handover.incremental)
        handover_rejoin(client, reason);
    else
        handover_revoke_all(client, false, reason);
}

static void serve(Client *client)
{
    Standing *standing = &client->rdkafka->standing;
    const Micros now = client_now(client);
    if (now >= session_ends(client))
        lapse(client);
    if (standing->topics_changed && client->rdkafka->handover.stage == STAGE_STEADY &&
        !handover_is_under_way(client)) {
        standing->topics_changed = false;
        rejoin_for(client, JOIN_METADATA_CHANGED);
    }
    handover_serve(client);
    if (now >= standing->next_join_at && may_join(client))
        join_try(client);
    if (now >= standing->heartbeat_due && may_heartbeat(client)) {
        standing->heartbeat_due = now + client->settings->heartbeat_interval;
        /* After a poll timeout the interval runs on, and only the request is left out
         * (rd_kafka_cgrp_heartbeat). */
        if (standing->poll_overdue)
            return;
        standing->heartbeat_in_flight = true;
        client_send(client, client->directory.coordinator, client_request(client, API_HEARTBEAT),
                    client->settings->session_timeout);
    }
}

static Micros next_duty(const Client *client)
{
    const Standing *standing = &client->rdkafka->standing;
    const Micros due = may_heartbeat(client) ? standing->heartbeat_due
                       : may_join(client)    ? standing->next_join_at
                                             : NEVER;
    const Micros ends = session_ends(client);
    return thread_next_tick(client, MIN(due, ends));
}

/* handle_Heartbeat. One that fails is not repeated before its time. */
static void heartbeat_received(Client *client, KafkaError error)
{
    Standing *standing = &client->rdkafka->standing;
    const bool has_synced = client->rdkafka->handover.stage > STAGE_SYNCING && client->call != CALL_CLOSE;
    standing->heartbeat_in_flight = false;
    const bool renews_session = error == ERROR_NONE || (error == ERROR_REBALANCE_IN_PROGRESS && has_synced &&
                                                        client->behaviour->renews_session_in_rebalance);
    if (standing->session_ends != NEVER && renews_session)
        standing->session_ends = client_now(client) + client->settings->session_timeout;
    if (error == ERROR_NONE || error_is_retriable(error) || !has_synced)
        return;
    if (error == ERROR_REBALANCE_IN_PROGRESS) {
        if (!handover_is_under_way(client))
            rejoin_for(client, JOIN_GROUP_REBALANCING);
        return;
    }
    client_trace_error(client, API_HEARTBEAT, error);
    standing_drop_identity(client, error);
    if (error == ERROR_FENCED_INSTANCE_ID)
        client->fatal = error;
    handover_lose_all(client, JOIN_IDENTITY_LOST);
}

static void received(Client *client, Exchange *exchange)
{
    if (exchange->request.api == API_HEARTBEAT)
        heartbeat_received(client, exchange->reply.error);
    else if (exchange->request.api == API_LEAVE_GROUP)
        client->rdkafka->standing.leave_in_flight = false;
    else
        join_received(client, exchange);
}

/* Only the periodic refresh is compared with what the member knew when it subscribed. */
static void classic_member_metadata_updated(Client *client)
{
    Rdkafka *rdkafka = client->rdkafka;
    Standing *standing = &rdkafka->standing;
    if (rdkafka->refreshing || standing->known_partitions == 0) {
        int partitions = 0;
        for (int i = 0; i < client->spec->topics.count; i++)
            partitions += metadata_partitions(client, client->spec->topics.topics[i]);
        standing->topics_changed |=
            standing->known_partitions > 0 && partitions != standing->known_partitions;
        standing->known_partitions = partitions;
    }
    if (rdkafka->handover.stage == STAGE_LEADING)
        join_assign(client);
}

static void start_over(Client *client)
{
    g_clear_pointer(&client->membership.roster, g_array_unref);
}

/* A member that keeps its place sends nothing, and the place is held until its session ends. */
static void leave(Client *client)
{
    const Identity *identity = &client->membership.identity;
    if (joining_gives_up_place(client) && identity->member_id != NO_MEMBER_ID && route_is_up(client)) {
        client->rdkafka->standing.leave_in_flight = true;
        client_send(client, client->directory.coordinator, client_request(client, API_LEAVE_GROUP),
                    LEAVE_TIMEOUT);
    }
    standing_drop_identity(client, ERROR_UNKNOWN_MEMBER_ID);
}

static void poll_timed_out(Client *client)
{
    leave(client);
    client->membership.reason = JOIN_AFTER_POLL_TIMEOUT;
    handover_lose_all(client, JOIN_AFTER_POLL_TIMEOUT);
}

/* op_handle_OffsetCommit. A commit behind a parked JoinGroup carries the generation before. Until 2.10 its
 * refusal made the member forget the new one, and so lose its partitions at the next request. */
static bool commit_rejected(Client *client, KafkaError error, bool by_application)
{
    (void)by_application;
    if (error == ERROR_FENCED_INSTANCE_ID) {
        client->fatal = error;
    } else if (error == ERROR_UNKNOWN_MEMBER_ID ||
               (error == ERROR_ILLEGAL_GENERATION &&
                !(client->behaviour->ignores_outdated_errors && handover_is_under_way(client)))) {
        standing_drop_identity(client, error);
        handover_lose_all(client, JOIN_IDENTITY_LOST);
    }
    return false;
}

const RdkafkaRules RDKAFKA_CLASSIC_RULES = {.serve = serve,
                                            .next_duty = next_duty,
                                            .received = received,
                                            .metadata_updated = classic_member_metadata_updated,
                                            .start_over = start_over,
                                            .poll_timed_out = poll_timed_out,
                                            .leave = leave,
                                            .commit_rejected = commit_rejected,
                                            .rejoins_after_revoking = true};
