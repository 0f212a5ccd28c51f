/* A member of a classic group: its heartbeats, its own watch on the session, and when it joins. */
#include "model/client/rdkafka/rdkafka.h"

#define LEAVE_TIMEOUT (5 * SECOND)

void status_drop_identity(Client *client, KafkaError why)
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

/* One heartbeat is in flight at most, and none from the join until the assignment has come
 * (join_state_serve). */
static bool may_heartbeat(const Client *client)
{
    const MemberStatus *status = &rdkafka_of(client)->status;
    return rdkafka_of(client)->handover.stage > STAGE_SYNCING &&
           rdkafka_of(client)->handover.stage != STAGE_RELEASING && !status->heartbeat_in_flight &&
           is_active(client);
}

static bool may_join(const Client *client)
{
    return rdkafka_of(client)->handover.stage == STAGE_OUTSIDE &&
           !rdkafka_of(client)->status.awaiting_reply && client->directory.leadership != NULL &&
           is_active(client);
}

static Micros session_ends(const Client *client)
{
    return client->behaviour->expires_own_session && rdkafka_of(client)->handover.stage == STAGE_STEADY
               ? rdkafka_of(client)->status.session_ends
               : NEVER;
}

/* When its session lapses, the member gives up its id and its partitions
 * (session_timeout_check). */
static void lapse(Client *client)
{
    rdkafka_of(client)->status.session_ends = NEVER;
    client_trace_error(client, API_HEARTBEAT, ERROR_SESSION_LAPSED);
    status_drop_identity(client, ERROR_UNKNOWN_MEMBER_ID);
    handover_lose_all(client, JOIN_SESSION_LAPSED);
}

/* Any member rejoins for new partitions, not only the leader (metadata_update_check). */
static void rejoin_for(Client *client, JoinReason reason)
{
    if (rdkafka_of(client)->handover.incremental)
        handover_rejoin(client, reason);
    else
        handover_revoke_all(client, false, reason);
}

static void send_classic_heartbeat(Client *client)
{
    rdkafka_of(client)->status.heartbeat_in_flight = true;
    client_send(client, client->directory.coordinator, client_request(client, API_HEARTBEAT),
                client->settings->session_timeout);
}

static void serve(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    const Micros now = client_now(client);
    if (now >= session_ends(client))
        lapse(client);
    if (status->topics_changed && rdkafka_of(client)->handover.stage == STAGE_STEADY &&
        !handover_is_under_way(client)) {
        status->topics_changed = false;
        rejoin_for(client, JOIN_METADATA_CHANGED);
    }
    handover_serve(client);
    if (now >= status->next_join_at && may_join(client))
        join_try(client);
    if (now >= status->heartbeat_due && may_heartbeat(client)) {
        status->heartbeat_due = now + client->settings->heartbeat_interval;
        /* After a poll timeout the interval runs on, and only the request is left out
         * (rd_kafka_cgrp_heartbeat). */
        if (!status->poll_overdue)
            send_classic_heartbeat(client);
    }
}

static Micros next_duty(const Client *client)
{
    const MemberStatus *status = &rdkafka_of(client)->status;
    const Micros due = may_heartbeat(client) ? status->heartbeat_due
                       : may_join(client)    ? status->next_join_at
                                             : NEVER;
    const Micros ends = session_ends(client);
    return thread_next_tick(client, MIN(due, ends));
}

/* A heartbeat that fails is not repeated before its time (handle_Heartbeat). */
static void heartbeat_received(Client *client, KafkaError error)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    const bool has_synced = rdkafka_of(client)->handover.stage > STAGE_SYNCING && client->call != CALL_CLOSE;
    SIM_ASSERT(client->world->engine, status->heartbeat_in_flight);
    status->heartbeat_in_flight = false;
    const bool renews_session =
        error == ERROR_NONE || (error == ERROR_REBALANCE_IN_PROGRESS && has_synced &&
                                rdkafka_of(client)->behaviour.renews_session_in_rebalance);
    if (status->session_ends != NEVER && renews_session)
        status->session_ends = client_now(client) + client->settings->session_timeout;
    if (error == ERROR_NONE || error_is_retriable(error) || !has_synced)
        return;
    if (error == ERROR_REBALANCE_IN_PROGRESS) {
        if (!handover_is_under_way(client))
            rejoin_for(client, JOIN_GROUP_REBALANCING);
        return;
    }
    client_trace_error(client, API_HEARTBEAT, error);
    status_drop_identity(client, error);
    if (error == ERROR_FENCED_INSTANCE_ID)
        client->fatal = error;
    handover_lose_all(client, JOIN_IDENTITY_LOST);
}

static void received(Client *client, Exchange *exchange)
{
    if (exchange->request.api == API_HEARTBEAT)
        heartbeat_received(client, exchange->reply.error);
    else if (exchange->request.api == API_LEAVE_GROUP)
        rdkafka_of(client)->status.leave_in_flight = false;
    else
        join_received(client, exchange);
}

/* Only the periodic refresh is compared with what the member knew when it subscribed. */
static void classic_member_metadata_updated(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    MemberStatus *status = &rdkafka->status;
    if (rdkafka->refreshing || status->known_partitions == 0) {
        metadata_match_pattern(client);
        int partitions = 0;
        for (int i = 0; i < client->spec->topics.count; i++)
            partitions += metadata_partitions(client, client->spec->topics.topics[i]);
        status->topics_changed |= status->known_partitions > 0 && partitions != status->known_partitions;
        status->known_partitions = partitions;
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
    if (joining_gives_up_place(client, client_leave_cause(client)) && identity->member_id != NO_MEMBER_ID &&
        route_is_up(client)) {
        rdkafka_of(client)->status.leave_in_flight = true;
        client_send(client, client->directory.coordinator, client_request(client, API_LEAVE_GROUP),
                    LEAVE_TIMEOUT);
    }
    status_drop_identity(client, ERROR_UNKNOWN_MEMBER_ID);
}

static void poll_timed_out(Client *client)
{
    leave(client);
    client->membership.reason = JOIN_AFTER_POLL_TIMEOUT;
    handover_lose_all(client, JOIN_AFTER_POLL_TIMEOUT);
}

/* A commit behind a parked JoinGroup carries the generation before. Until 2.10 its
 * refusal made the member forget the new one, and so lose its partitions at the next request
 * (op_handle_OffsetCommit). */
static bool commit_rejected(Client *client, KafkaError error, bool by_application)
{
    (void)by_application;
    if (error == ERROR_FENCED_INSTANCE_ID) {
        client->fatal = error;
    } else if (error == ERROR_UNKNOWN_MEMBER_ID ||
               (error == ERROR_ILLEGAL_GENERATION &&
                !(rdkafka_of(client)->behaviour.ignores_outdated_errors && handover_is_under_way(client)))) {
        status_drop_identity(client, error);
        handover_lose_all(client, JOIN_IDENTITY_LOST);
    }
    return false;
}

const RdkafkaRules RDKAFKA_CLASSIC_RULES = {.serve = serve,
                                            .next_duty = next_duty,
                                            .send_heartbeat = send_classic_heartbeat,
                                            .received = received,
                                            .metadata_updated = classic_member_metadata_updated,
                                            .start_over = start_over,
                                            .poll_timed_out = poll_timed_out,
                                            .leave = leave,
                                            .commit_rejected = commit_rejected,
                                            .rejoins_after_revoking = true};
