/* A member of the consumer protocol (KIP-848). Its heartbeats keep exact time, and it has no session timer of
 * its own. `membership.reconciling` is the target that it works on, until the coordinator has its answer. */
#include "model/client/rdkafka/rdkafka.h"

/* This follows consumer_heartbeat_preconditions_met. */
static bool kip848_may_heartbeat(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    const MemberStatus *status = &rdkafka->status;
    return route_is_up(client) && client->fatal == ERROR_NONE && client->call != CALL_CLOSE &&
           !status->heartbeat_in_flight && !status->leave_in_flight && !status->must_start_over &&
           !status->starting_over && !(status->poll_overdue && thread_poll_is_overdue(client));
}

static void send_request(Client *client, Exchange *exchange)
{
    const Micros interval = rdkafka_of(client)->status.heartbeat_interval;
    client_send(client, client->directory.coordinator, exchange,
                interval > 0 ? interval : client->settings->session_timeout);
}

static bool has_answer(const Client *client)
{
    return client->membership.reconciling != NULL && rdkafka_of(client)->handover.stage == STAGE_STEADY;
}

static void send_heartbeat(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    Membership *membership = &client->membership;
    joining_ensure_member_id(client);
    Exchange *exchange =
        joining_kip848_heartbeat(client, MAX(membership->identity.generation, EPOCH_JOINING));
    Request *request = &exchange->request;
    status->ack_sent = has_answer(client);
    request->partitions =
        partition_list_ref(status->ack_sent ? membership->reconciling : membership->acknowledged);
    if (request->identity.generation == EPOCH_JOINING && status->heartbeat_backoff.failures == 0)
        client_trace(client, &(TraceEvent){.kind = TRACE_JOINING, .reason = membership->reason});
    status->heartbeat_in_flight = true;
    status->poll_overdue = false;
    status->heartbeat_due = client_now(client) + status->heartbeat_interval;
    send_request(client, exchange);
}

/* The answer goes at once when the new partitions have their positions (consumer_assignment_done). */
static Micros heartbeat_due(const Client *client)
{
    const MemberStatus *status = &rdkafka_of(client)->status;
    if (!kip848_may_heartbeat(client))
        return NEVER;
    return has_answer(client) && !status->ack_sent && handover_is_settled(client) ? 0 : status->heartbeat_due;
}

/* A fenced member first finishes the change that it has begun (consumer_serve). */
static void kip848_serve(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    if (status->must_start_over && route_is_up(client) && !handover_is_under_way(client) &&
        client->call != CALL_CLOSE) {
        status->must_start_over = false;
        status->starting_over = true;
        handover_revoke_all(client, true, client->membership.reason);
        handover_serve(client);
    }
    if (client_now(client) >= heartbeat_due(client))
        send_heartbeat(client);
}

static void step_out(Client *client, JoinReason reason)
{
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    rdkafka_of(client)->status.must_start_over = true;
    client->membership.reason = reason;
}

/* A new target waits until the last is answered (consumer_handle_next_assignment). */
static void take_reply(Client *client, const Reply *reply)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    Membership *membership = &client->membership;
    const bool is_first = membership->identity.generation == NO_GENERATION;
    SIM_ASSERT(client->world->engine, reply->generation >= EPOCH_JOINING);
    membership->identity.generation = reply->generation;
    status->heartbeat_due += reply->heartbeat_interval - status->heartbeat_interval;
    status->heartbeat_interval = reply->heartbeat_interval;
    status->heartbeat_backoff.failures = 0;
    if (status->must_start_over || status->starting_over || client->call == CALL_CLOSE)
        return;
    if (status->ack_sent) {
        partition_list_unref(membership->acknowledged);
        membership->acknowledged = g_steal_pointer(&membership->reconciling);
        status->ack_sent = false;
    }
    g_autoptr(PartitionList) target = partition_list_as_set(reply->assignment);
    if (membership->reconciling == NULL && !partition_list_equal(target, membership->acknowledged)) {
        membership->reconciling = partition_list_ref(target);
        handover_take(client, target);
    } else if (is_first) {
        /* No callback runs for an empty share, but the member has joined. */
        client_trace(client, &(TraceEvent){.kind = TRACE_ASSIGNED, .partitions = target});
    }
}

/* This follows handle_ConsumerGroupHeartbeat. */
static void kip848_received(Client *client, Exchange *exchange)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    const KafkaError error = exchange->reply.error;
    if (exchange->request.identity.generation < EPOCH_JOINING) {
        status->leave_in_flight = false;
        return;
    }
    SIM_ASSERT(client->world->engine, status->heartbeat_in_flight);
    status->heartbeat_in_flight = false;
    if (exchange->serial != client->membership.resets)
        return;
    if (error == ERROR_NONE) {
        take_reply(client, &exchange->reply);
    } else if (error_is_retriable(error)) {
        client_retry_later(client, &status->heartbeat_backoff);
        if (error == ERROR_COORDINATOR_LOAD_IN_PROGRESS || status->heartbeat_interval == 0)
            status->heartbeat_due = status->heartbeat_backoff.until;
    } else {
        client_trace_error(client, API_CONSUMER_GROUP_HEARTBEAT, error);
        if (error != ERROR_UNKNOWN_MEMBER_ID && error != ERROR_FENCED_MEMBER_EPOCH)
            client->fatal = error;
        /* A join that is refused is tried again after a growing wait (consumer_expedite_next_heartbeat). */
        if (exchange->request.identity.generation == EPOCH_JOINING)
            client_retry_later(client, &status->heartbeat_backoff);
        if (!status->starting_over)
            step_out(client, JOIN_IDENTITY_LOST);
    }
}

/* The coordinator itself sees new partitions. */
static void kip848_metadata_updated(Client *client)
{
    (void)client;
}

/* A member that starts over keeps its id (consumer_reset). */
static void kip848_start_over(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    Membership *membership = &client->membership;
    membership->identity.generation = NO_GENERATION;
    membership->resets++;
    g_clear_pointer(&membership->reconciling, partition_list_unref);
    g_clear_pointer(&membership->acknowledged, partition_list_unref);
    status->must_start_over = status->starting_over = status->ack_sent = false;
    status->heartbeat_due = status->heartbeat_backoff.until;
}

static void kip848_leave(Client *client)
{
    MemberStatus *status = &rdkafka_of(client)->status;
    Identity *identity = &client->membership.identity;
    if (identity->generation == NO_GENERATION || !route_is_up(client) || status->leave_in_flight ||
        !joining_announces_leave(client, client_leave_cause(client)))
        return;
    status->leave_in_flight = true;
    send_request(client,
                 joining_kip848_heartbeat(client, joining_leave_epoch(client, client_leave_cause(client))));
    identity->generation = NO_GENERATION;
    client->membership.resets++;
}

static void kip848_poll_timed_out(Client *client)
{
    if (rdkafka_of(client)->behaviour.revokes_before_leaving)
        rdkafka_of(client)->handover.then_leave = true;
    else
        kip848_leave(client);
    step_out(client, JOIN_AFTER_POLL_TIMEOUT);
}

/* Only the answer to a heartbeat changes the membership, so a rejected commit has one go at once. */
static bool kip848_commit_rejected(Client *client, KafkaError error, bool by_application)
{
    rdkafka_of(client)->status.heartbeat_due = 0;
    return error == ERROR_STALE_MEMBER_EPOCH && !by_application;
}

const RdkafkaRules RDKAFKA_KIP848_RULES = {.serve = kip848_serve,
                                           .next_duty = heartbeat_due,
                                           .send_heartbeat = send_heartbeat,
                                           .received = kip848_received,
                                           .metadata_updated = kip848_metadata_updated,
                                           .start_over = kip848_start_over,
                                           .poll_timed_out = kip848_poll_timed_out,
                                           .leave = kip848_leave,
                                           .commit_rejected = kip848_commit_rejected};
