/* A member of the consumer protocol (KIP-848). A heartbeat with epoch 0 stands in for the join, and any later
 * one may bring a new assignment. Heartbeats name the old partitions until that has been taken. */
#include "model/client/generic/generic.h"

Exchange *member848_heartbeat(Client *client, int epoch)
{
    joining_ensure_member_id(client);
    if (epoch == EPOCH_JOINING)
        g_clear_pointer(&client->membership.acknowledged, partition_list_unref);
    Exchange *exchange = joining_kip848_heartbeat(client, epoch);
    exchange->request.partitions = partition_list_ref(client->membership.acknowledged);
    return exchange;
}

static void take_epoch(Client *client, const Reply *reply)
{
    Pulse *pulse = &generic_of(client)->pulse;
    if (reply->generation != client->membership.identity.generation)
        client_interrupt(client, ASSUMED_MEMBERSHIP);
    client->membership.identity.generation = reply->generation;
    pulse->interval = reply->heartbeat_interval;
    pulse->due = client_now(client) + pulse->interval;
}

static void first_answered(Client *client, const Reply *reply)
{
    SIM_ASSERT(client->world->engine, phase_of(client) == PHASE_JOINING);
    if (reply->error != ERROR_NONE) {
        joiner_fail(client, API_CONSUMER_GROUP_HEARTBEAT, reply->error);
        return;
    }
    generic_of(client)->join.backoff.failures = 0;
    take_epoch(client, reply);
    change_take(client, reply->assignment);
}

void member848_received(Client *client, const Exchange *exchange)
{
    const Reply *reply = &exchange->reply;
    const Standing *standing = standing_of(client);
    if (exchange->request.identity.generation == EPOCH_JOINING) {
        first_answered(client, reply);
        return;
    }
    if (!pulse_received(client, reply->error) || standing->phase < PHASE_ASSIGNING || standing->is_lost)
        return;
    if (reply->error != ERROR_NONE) {
        standing_refused(client, API_CONSUMER_GROUP_HEARTBEAT, reply->error);
        return;
    }
    take_epoch(client, reply);
    g_autoptr(PartitionList) target = partition_list_as_set(reply->assignment);
    if (standing->phase == PHASE_STEADY && !partition_list_equal(target, standing->owned))
        change_take(client, target);
    else if (!partition_list_equal(exchange->request.partitions, client->membership.acknowledged))
        generic_of(client)->pulse.due = client_now(client);
}
