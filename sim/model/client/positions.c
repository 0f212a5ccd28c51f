#include "model/client/positions.h"

#include "model/broker/partition_log.h"
#include "model/client/driver.h"

void positions_look_up(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    SIM_ASSERT(client->world->engine, fetcher->unpositioned > 0);
    if (fetcher->asking_offsets || client_now(client) < fetcher->offsets_backoff.until)
        return;
    Exchange *exchange = client_request(client, API_OFFSET_FETCH);
    for (guint i = 0; i < fetcher->holdings->len; i++)
        if (fetcher_holding(fetcher, i)->position == NO_OFFSET)
            exchange_add_offset(exchange, fetcher_holding(fetcher, i)->partition, NO_OFFSET);
    fetcher->asking_offsets = true;
    client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
}

static int64_t reset_offset(Client *client, int partition)
{
    if (client->settings->offset_reset == RESET_NONE) {
        client->fatal = ERROR_NO_OFFSET;
        return NO_OFFSET;
    }
    const int64_t offset = client->settings->offset_reset == RESET_LATEST
                               ? partition_log_end(client->cluster, partition, client_now(client))
                               : 0;
    client_trace(client, &(TraceEvent){.kind = TRACE_OFFSET_RESET,
                                       .offset_count = 1,
                                       .offsets = &(PartitionOffset){partition, offset}});
    call_note_reset(client, (PartitionOffset){partition, offset});
    return offset;
}

/* An answer to a question from an earlier generation is dropped, and the question is asked again. */
void positions_received(Client *client, const Exchange *exchange)
{
    Fetcher *fetcher = &client->fetcher;
    SIM_ASSERT(client->world->engine, fetcher->asking_offsets);
    fetcher->asking_offsets = false;
    if (exchange->reply.error != ERROR_NONE) {
        client_retry_later(client, &fetcher->offsets_backoff);
        return;
    }
    fetcher->offsets_backoff.failures = 0;
    if (exchange->request.identity.generation != client->membership.identity.generation)
        return;
    for (int i = 0; i < exchange->offset_count; i++) {
        const PartitionOffset committed = exchange->offsets[i];
        Holding *holding = holdings_find(client, committed.partition);
        if (holding == NULL || holding->position != NO_OFFSET)
            continue;
        holding->position =
            committed.offset != NO_OFFSET ? committed.offset : reset_offset(client, committed.partition);
        holding->buffered_end = holding->position;
        if (client->driver->holding_positioned != NULL)
            client->driver->holding_positioned(holding);
        fetcher->unpositioned -= holding->position != NO_OFFSET;
    }
}

Exchange *positions_commit_request(Client *client)
{
    Exchange *exchange = client_request(client, API_OFFSET_COMMIT);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        if (holding->position != NO_OFFSET)
            exchange_add_offset(exchange, holding->partition,
                                MIN(holding->position, holding->commit_ceiling));
    }
    return exchange;
}

Exchange *positions_commit_of(Client *client, OffsetList offsets)
{
    if (offsets.count == 0)
        return positions_commit_request(client);
    Exchange *exchange = client_request(client, API_OFFSET_COMMIT);
    for (int i = 0; i < offsets.count; i++)
        exchange_add_offset(exchange, offsets.offsets[i].partition, offsets.offsets[i].offset);
    return exchange;
}

bool client_holds(const Client *client, int partition)
{
    return holdings_find(client, partition) != NULL;
}

int client_partition_count(const Client *client)
{
    return (int)client->fetcher.holdings->len;
}

PartitionOffset client_position(const Client *client, int index)
{
    const Holding *holding = fetcher_holding(&client->fetcher, (guint)index);
    return (PartitionOffset){holding->partition, holding->position};
}

void client_seek(Client *client, PartitionOffset offset)
{
    Holding *holding = holdings_find(client, offset.partition);
    SIM_ASSERT(client->world->engine, !client->skip.is_on);
    if (holding == NULL || holding->position == NO_OFFSET)
        return;
    client->driver->before_seek(client, holding);
    holding->position = holding->buffered_end = offset.offset;
    holding->requested = false;
}

void client_hold_commits_below(Client *client, int partition, int64_t offset)
{
    Holding *holding = holdings_find(client, partition);
    if (holding != NULL)
        holding->commit_ceiling = MIN(holding->commit_ceiling, offset);
}

void client_clear_commit_ceilings(Client *client)
{
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        fetcher_holding(&client->fetcher, i)->commit_ceiling = INT64_MAX;
}
