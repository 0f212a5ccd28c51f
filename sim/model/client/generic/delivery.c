/* What a poll returns, from the queue or for the handlers, and what becomes of buffered records. */
#include "model/client/generic/generic.h"

static bool may_deliver(const Client *client)
{
    const MemberPhase phase = phase_of(client);
    const RejoinWait rejoin = traits_of(client)->rejoin;
    const Pulse *pulse = &generic_of(client)->pulse;
    const bool awaits_heartbeat = traits_of(client)->heartbeats == HEARTBEATS_BETWEEN_RECORDS &&
                                  pulse->in_flight && !pulse->idle_loops_wait;
    if (client->fetcher.paused || awaits_heartbeat)
        return false;
    if (rejoin == REJOINS_INSIDE_POLL)
        return phase == PHASE_STEADY || phase == PHASE_DRAINING;
    const bool is_in_callback = phase == PHASE_ASSIGNING || phase == PHASE_REVOKING;
    if (rejoin == REJOINS_BETWEEN_POLLS)
        return !is_in_callback && phase != PHASE_COMMITTING;
    return !is_in_callback || !client->spec->handler_blocks;
}

void delivery_hand_over(Client *client, GenericHolding *holding, int64_t records)
{
    Delivery *delivery = &generic_of(client)->delivery;
    Holding *plain = &holding->holding;
    const BatchRange range = {plain->partition, {plain->position, plain->position + records}};
    SIM_ASSERT_COSTLY(client->world->engine, records > 0 && range.offsets.end <= plain->buffered_end);
    g_array_append_val(delivery->ranges, range);
    delivery->batch.records += records;
    plain->position = range.offsets.end;
    /* Of a batch that stands for several polls, all but the last have come back for more. */
    if (records > client->settings->max_poll_records && client->spec->handlers == 0)
        holding->finished = plain->position - client->settings->max_poll_records;
}

const Batch *delivery_take(Client *client)
{
    Delivery *delivery = &generic_of(client)->delivery;
    const bool has_handlers = client->spec->handlers > 0;
    const bool has_records = has_handlers
                                 ? delivery->ready.length > 0 && delivery->occupied < client->spec->handlers
                                 : delivery->queued > 0;
    if (!has_records || !may_deliver(client))
        return NULL;
    g_array_set_size(delivery->ranges, 0);
    delivery->batch.records = 0;
    delivery->batch_is_orphan = false;
    if (has_handlers)
        handlers_take(client);
    else
        runs_take(client);
    delivery->batch.range_count = (int)delivery->ranges->len;
    delivery->batch.ranges = (BatchRange *)(void *)delivery->ranges->data;
    return &delivery->batch;
}

/* Several handlers say for themselves when they have finished. */
void delivery_note_return(Client *client)
{
    const Batch *batch = &generic_of(client)->delivery.batch;
    const int handlers = client->spec->handlers;
    for (int i = 0; i < batch->range_count && handlers <= 1; i++) {
        GenericHolding *holding = (GenericHolding *)holdings_find(client, batch->ranges[i].partition);
        if (holding == NULL)
            continue;
        if (holding->handler == HANDLER_WORKING)
            handlers_finish(client, (PartitionOffset){holding->holding.partition, holding->holding.position});
        else if (handlers == 0 && client->call == CALL_POLL)
            holding->finished = holding->holding.position;
    }
}

/* A batch that stands for several polls is of one partition, and is given back before that is dropped. */
void delivery_give_back(Client *client, int64_t offset)
{
    Batch *batch = &generic_of(client)->delivery.batch;
    BatchRange *range = &batch->ranges[0];
    GenericHolding *holding = (GenericHolding *)holdings_find(client, range->partition);
    SIM_ASSERT(client->world->engine, holding != NULL && holding->holding.position == range->offsets.end);
    const int64_t records = range->offsets.end - offset;
    batch->records -= records;
    holding->holding.position = range->offsets.end = offset;
    if (client->spec->handlers > 0)
        return;
    holding->finished = offset - client->settings->max_poll_records;
    runs_put_back(client, holding, records);
}

static bool is_chosen(const GenericHolding *holding, const void *chosen)
{
    return chosen == NULL || holding == chosen;
}

void delivery_drop(Client *client, GenericHolding *holding)
{
    runs_drop(client, is_chosen, holding, 0);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *each = generic_holding(client, i);
        if (!is_chosen(each, holding))
            continue;
        handlers_drop(client, each, 0);
        each->holding.requested = false;
    }
}

static bool is_leaving(const GenericHolding *holding, const void *context G_GNUC_UNUSED)
{
    return holding->is_leaving;
}

/* A handler that finds the group rebalancing abandons its batch. Each batch that waits finds that out for
 * itself, after its first record. */
void delivery_wind_down(Client *client)
{
    const Traits *traits = traits_of(client);
    const bool drains = traits->release.drains_each_batch && !generic_is_closing(client);
    runs_drop(client, is_leaving, NULL, traits->release.delivers_queued ? traits->fetch.capacity : 0);
    for (guint i = 0; i < client->fetcher.holdings->len && client->spec->handlers > 0; i++) {
        GenericHolding *holding = generic_holding(client, i);
        if (holding->is_leaving)
            handlers_drop(client, holding,
                          drains && holding->handler == HANDLER_IDLE ? client->settings->max_poll_records
                                                                     : 0);
    }
}
