#include "model/client/internal.h"

static Group *coordinator_group(const Client *client)
{
    return &client->cluster->groups[client->group];
}

static bool is_in_good_standing(const Client *client)
{
    return client->directory.coordinator != NULL && client->fatal == ERROR_NONE &&
           client->membership.identity.generation != NO_GENERATION && fetches_are_healthy(client);
}

/* A rebalance changes nothing for a cooperative member that commits by the clock, unless its share changes.
 */
bool client_can_coast(const Client *client)
{
    const bool reads_on = assignor_list_is_cooperative(&client->settings->assignors) &&
                          client->settings->auto_commit && client->behaviour->join_leaves_poll_free;
    return (reads_on || !rebalance_is_due(client)) && is_in_good_standing(client);
}

bool client_coast(Client *client, PollDelay delay)
{
    Commits *commits = &client->commits;
    client->poll_delay = delay;
    commits->committer = (DeferredCommitter){.settle = client->listener.settle,
                                             .interrupt = client->listener.interrupt,
                                             .context = client->listener.context};
    commits->deferred =
        !client->settings->auto_commit &&
        offsets_defer(coordinator_group(client), client->membership.identity, &commits->committer);
    client->coasting = commits->deferred || client->settings->auto_commit;
    if (client->coasting)
        fetches_abandon(client);
    return client->coasting;
}

Micros coast_draw_poll_delay(Client *client)
{
    const PollDelay delay = client->poll_delay;
    if (random_next_uniform(&client->jitter) >= delay.chance)
        return 0;
    const Distribution rest_of_batch =
        distribution_exponential(micros_round((double)delay.mean / delay.chance));
    return distribution_next(&rest_of_batch, &client->jitter);
}

void client_stop_coasting(Client *client)
{
    if (!client->coasting)
        return;
    if (client->commits.deferred)
        offsets_end_deferral(coordinator_group(client), &client->commits.committer);
    client->coasting = client->commits.deferred = false;
    heartbeat_schedule(client);
    client_stir(client);
}

void client_settle_commits(Client *client)
{
    if (!client->commits.deferred)
        return;
    Exchange *commit = commit_request(client);
    offsets_apply_deferred(coordinator_group(client), commit);
    exchange_release(commit);
}

int client_partition_count(const Client *client)
{
    return (int)client->fetcher.holdings->len;
}

int client_broker_count(const Client *client)
{
    int count = 0;
    for (int i = 0; i < client->fetcher.busy_count; i++)
        count += client->fetcher.sources[client->fetcher.busy_brokers[i]].holdings->len > 0;
    return count;
}

PartitionOffset client_position(const Client *client, int index)
{
    const Holding *holding = fetcher_holding(&client->fetcher, (guint)index);
    return (PartitionOffset){holding->partition, holding->position};
}

bool client_advance_positions(Client *client, Micros arrived_by)
{
    bool moved = false;
    Arrivals *logs = client->world->logs;
    const guint count = client->fetcher.holdings->len;
    for (guint i = 0; i < count; i++)
        arrivals_prefetch(&logs[fetcher_holding(&client->fetcher, i)->partition]);
    for (guint i = 0; i < count; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        const int64_t end = arrivals_count(&logs[holding->partition], arrived_by);
        moved |= end > holding->position;
        holding->position = holding->buffered_end = MAX(holding->position, end);
    }
    return moved;
}

Micros client_quiet_until(const Client *client)
{
    if (rebalance_is_due(client) || client->heartbeats.in_flight > 0 || !is_in_good_standing(client))
        return 0;
    return MIN(client->heartbeats.due, client->commits.auto_due);
}

Micros client_commit_round_trip(const Client *client)
{
    return 2 * client->link->latency + group_plan_write(coordinator_group(client)).delay;
}
