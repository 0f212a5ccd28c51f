/* How partitions are given up and taken, under either protocol. With a rebalance callback each step waits for
 * the application's next poll. Without one the main thread takes it at once, whatever the application is
 * doing (rebalance_op, rebalance_op_incr). */
#include "model/client/rdkafka/rdkafka.h"

static Handover *handover_of(const Client *client)
{
    return &rdkafka_of(client)->handover;
}

static bool is_closing(const Client *client)
{
    return client->call == CALL_CLOSE;
}

/* This is the test of RD_KAFKA_CGRP_REBALANCING. */
bool handover_is_under_way(const Client *client)
{
    const Handover *handover = handover_of(client);
    if (handover->then_assign != NULL || handover->then_rejoin)
        return true;
    if (handover->stage == STAGE_JOINING || handover->stage == STAGE_LEADING)
        return client->membership.identity.member_id != NO_MEMBER_ID;
    return handover->stage != STAGE_OUTSIDE && handover->stage != STAGE_STEADY;
}

void handover_set_stage(Client *client, Stage stage)
{
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    handover_of(client)->stage = stage;
}

static TraceKind kind_of_call(const Handover *handover)
{
    return handover->stage == STAGE_ASSIGN_CALL ? TRACE_ASSIGNED
           : handover->lost                     ? TRACE_LOST
                                                : TRACE_REVOKED;
}

static PartitionList *held_with(const Client *client, const PartitionList *added)
{
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) both = partition_list_new(held->count + added->count);
    for (int i = 0; i < held->count + added->count; i++)
        both->ids[both->count++] = i < held->count ? held->ids[i] : added->ids[i - held->count];
    return partition_list_as_set(both);
}

/* Resuming a partition does not wake its broker's thread, as starting one does. A thread that found nothing
 * to fetch during the callback sleeps out its round (rd_kafka_max_block_ms). Only jitter gives that a phase.
 */
static void leave_broker_threads_asleep(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    const Micros now = client_now(client);
    for (int i = 0; i < fetcher->busy_count && client->link->jitter != 0; i++) {
        FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        if (!source->in_flight && source->backoff.until <= now)
            source->backoff.until = now + micros_round(random_next_uniform(&client->jitter) * SECOND);
    }
}

/* This is assign() or unassign(). Unassigning commits even what is lost, for the coordinator to refuse. */
static void apply_call(Client *client)
{
    Handover *handover = handover_of(client);
    SIM_ASSERT(client->world->engine, handover->in_call != NULL);
    const bool assigns = handover->stage == STAGE_ASSIGN_CALL;
    g_autoptr(PartitionList) partitions = g_steal_pointer(&handover->in_call);
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) next =
        assigns ? held_with(client, partitions) : partition_list_minus(held, partitions);
    if (assigns) {
        rdkafka_of(client)->watched_since = client_now(client);
    } else {
        queue_purge(client, partitions);
        outbox_commit_revoked(client, partitions);
    }
    holdings_replace(client, next);
    if (!assigns && client->fetcher.stopped && handover->then_assign != NULL &&
        handover->then_assign->count == 0)
        leave_broker_threads_asleep(client);
    handover->stage = assigns ? STAGE_STEADY : STAGE_RELEASING;
    handover->has_share = assigns;
    handover->lost = handover->call_begun = client->fetcher.stopped = false;
    queue_fetch_soon(client);
}

/* While a callback is awaited nothing is fetched, and what was fetched is dropped, of partitions that stay as
 * well (rd_kafka_assignment_pause). Takes over `partitions`. */
static void begin_call(Client *client, Stage stage, PartitionList *partitions)
{
    Handover *handover = handover_of(client);
    handover_set_stage(client, stage);
    outbox_store_offsets(client);
    partition_list_unref(handover->in_call);
    handover->in_call = partitions;
    if (client->spec->rebalance_callback) {
        queue_purge(client, NULL);
        client->fetcher.stopped = true;
        rdkafka_wake_application(client);
    } else {
        client_trace(client, &(TraceEvent){.kind = kind_of_call(handover), .partitions = partitions});
        apply_call(client);
    }
}

bool handover_call_back(Client *client)
{
    Handover *handover = handover_of(client);
    while (handover->in_call != NULL) {
        if (!handover->call_begun) {
            outbox_store_offsets(client);
            handover->call_begun = true;
            call_run_callback(client, kind_of_call(handover), handover->in_call);
            if (client->in_callback)
                return false;
        }
        apply_call(client);
        thread_run(client);
    }
    return true;
}

/* What moves is revoked first; the rest of the change waits until that is committed. */
void handover_take(Client *client, const PartitionList *assignment)
{
    g_autoptr(PartitionList) assigned = partition_list_as_set(assignment);
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) revoked = partition_list_minus(held, assigned);
    PartitionList *added = partition_list_minus(assigned, held);
    if (revoked->count == 0) {
        begin_call(client, STAGE_ASSIGN_CALL, added);
        return;
    }
    handover_of(client)->then_assign = added;
    begin_call(client, STAGE_REVOKE_CALL, g_steal_pointer(&revoked));
}

static void leave_if_due(Client *client)
{
    Handover *handover = handover_of(client);
    if (handover->then_leave)
        rdkafka_of(client)->rules->leave(client);
    handover->then_leave = false;
}

void handover_rejoin(Client *client, JoinReason reason)
{
    client->membership.reason = reason;
    handover_of(client)->then_rejoin = false;
    handover_set_stage(client, STAGE_OUTSIDE);
    leave_if_due(client);
    rdkafka_of(client)->rules->start_over(client);
}

static bool has_something_to_revoke(const Client *client)
{
    const Handover *handover = handover_of(client);
    return client->fetcher.holdings->len > 0 || (!handover->incremental && handover->has_share);
}

/* This follows revoke_all_rejoin. */
void handover_revoke_all(Client *client, bool lost, JoinReason reason)
{
    Handover *handover = handover_of(client);
    client->membership.reason = reason;
    if (has_something_to_revoke(client)) {
        handover->lost = lost;
        handover->then_rejoin = true;
        begin_call(client, STAGE_REVOKE_CALL, holdings_list(client));
        return;
    }
    if (!handover->incremental)
        rdkafka_of(client)->status.next_join_at = 0;
    handover_rejoin(client, reason);
}

void handover_lose_all(Client *client, JoinReason reason)
{
    if (!handover_is_under_way(client) && !is_closing(client))
        handover_revoke_all(client, true, reason);
}

/* A classic member leaves only at the end of a revocation, and a cooperative one that has no partitions
 * revokes nothing as it closes (revoke_all_rejoin, assignment_done). So the group waits out its session. */
static bool forgets_to_leave(const Client *client)
{
    return client->settings->group_protocol == PROTOCOL_CLASSIC &&
           handover_of(client)->stage == STAGE_STEADY && !has_something_to_revoke(client) &&
           !client->behaviour->unsubscribes_on_close;
}

/* Closing takes the place of whatever was under way (terminate0). */
void handover_close(Client *client)
{
    Handover *handover = handover_of(client);
    g_clear_pointer(&handover->in_call, partition_list_unref);
    g_clear_pointer(&handover->then_assign, partition_list_unref);
    rdkafka_of(client)->watched_since = NEVER;
    handover->lost |= client->fatal != ERROR_NONE;
    handover->then_leave = !forgets_to_leave(client);
    handover->then_rejoin = true;
    if (has_something_to_revoke(client))
        begin_call(client, STAGE_REVOKE_CALL, holdings_list(client));
    else
        handover_set_stage(client, STAGE_RELEASING);
}

/* A rejoin that follows a change of partitions does not wait for its turn (assignment_done). */
void handover_serve(Client *client)
{
    Handover *handover = handover_of(client);
    if (handover->stage == STAGE_RELEASING && handover->then_assign != NULL && handover_is_settled(client)) {
        handover->then_rejoin = rdkafka_of(client)->rules->rejoins_after_revoking;
        if (handover->then_rejoin)
            client->membership.reason = JOIN_PARTITIONS_REVOKED;
        begin_call(client, STAGE_ASSIGN_CALL, g_steal_pointer(&handover->then_assign));
    }
    if (handover->then_rejoin && (handover->stage == STAGE_RELEASING || handover->stage == STAGE_STEADY) &&
        handover_is_settled(client)) {
        rdkafka_of(client)->status.next_join_at = 0;
        handover_rejoin(client, client->membership.reason);
    }
}
