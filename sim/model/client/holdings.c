/* The partitions that a client holds, and the brokers that it fetches each from. */
#include "model/broker/partition_log.h"
#include "model/client/internal.h"

#include <stdlib.h>

void holdings_init(Client *client)
{
    const size_t brokers = (size_t)client->cluster->spec->brokers;
    client->fetcher = (Fetcher){.holdings = g_ptr_array_new(),
                                .sources = g_new0(Source, brokers),
                                .busy_brokers = g_new(int, brokers)};
}

void holdings_clear(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (guint i = 0; i < fetcher->holdings->len; i++)
        g_free(fetcher_holding(fetcher, i));
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++)
        g_clear_pointer(&fetcher->sources[broker].holdings, g_ptr_array_unref);
    g_ptr_array_unref(fetcher->holdings);
    g_free(fetcher->sources);
    g_free(fetcher->busy_brokers);
    g_free(fetcher->batch.ranges);
}

static int compare_to_holding(const void *partition, const void *element)
{
    return compare_ints(partition, &(*(Holding *const *)element)->partition);
}

Holding *holdings_find(const Client *client, int partition)
{
    const GPtrArray *holdings = client->fetcher.holdings;
    Holding *const *found = holdings->len > 0
                                ? (Holding *const *)bsearch(&partition, (const void *)holdings->pdata,
                                                            holdings->len, sizeof(void *), compare_to_holding)
                                : NULL;
    return found != NULL ? *found : NULL;
}

static PartitionList *list_of(const GPtrArray *holdings)
{
    PartitionList *list = partition_list_new((int)holdings->len);
    for (guint i = 0; i < holdings->len; i++)
        list->ids[list->count++] = ((const Holding *)holdings->pdata[i])->partition;
    return list;
}

PartitionList *holdings_list(const Client *client)
{
    return list_of(client->fetcher.holdings);
}

static int compare_last_drained(const void *a, const void *b)
{
    uint64_t left = (*(Holding *const *)a)->last_drained;
    uint64_t right = (*(Holding *const *)b)->last_drained;
    return (left > right) - (left < right);
}

/* A partition moves to the end each time its fetched records run out (SubscriptionState.movePartitionToEnd).
 */
PartitionList *holdings_in_java_order(const Client *client)
{
    g_autoptr(GPtrArray) holdings = g_ptr_array_copy(client->fetcher.holdings, NULL, NULL);
    g_ptr_array_sort(holdings, compare_last_drained);
    return list_of(holdings);
}

static void drop_holding(Fetcher *fetcher, Holding *holding)
{
    if (holding_is_buffered(holding))
        g_queue_unlink(&fetcher->buffer, &holding->place);
    fetcher->unpositioned -= holding->position == NO_OFFSET;
    g_free(holding);
}

static Holding *new_holding(Client *client, int partition)
{
    Holding *holding = g_new(Holding, 1);
    *holding = (Holding){.partition = partition,
                         .broker = NO_BROKER,
                         .position = NO_OFFSET,
                         .buffered_end = NO_OFFSET,
                         .stored = NO_OFFSET,
                         .committed = NO_OFFSET,
                         .commit_ceiling = INT64_MAX,
                         .record_bytes = scenario_topic_of(client->world->scenario, partition)->record_bytes,
                         .place = {.data = holding}};
    client->fetcher.unpositioned++;
    return holding;
}

void holdings_replace(Client *client, const PartitionList *partitions)
{
    Fetcher *fetcher = &client->fetcher;
    client_interrupt(client, ASSUMED_ASSIGNMENT);
    const int count = partition_list_count(partitions);
    GPtrArray *next = g_ptr_array_sized_new((guint)count);
    guint old = 0;
    for (int i = 0; i < count; i++) {
        while (old < fetcher->holdings->len && fetcher_holding(fetcher, old)->partition < partitions->ids[i])
            drop_holding(fetcher, fetcher_holding(fetcher, old++));
        const bool stays =
            old < fetcher->holdings->len && fetcher_holding(fetcher, old)->partition == partitions->ids[i];
        g_ptr_array_add(next,
                        stays ? fetcher_holding(fetcher, old++) : new_holding(client, partitions->ids[i]));
    }
    while (old < fetcher->holdings->len)
        drop_holding(fetcher, fetcher_holding(fetcher, old++));
    g_ptr_array_unref(fetcher->holdings);
    fetcher->holdings = next;
    fetcher->batch.ranges = g_renew(BatchRange, fetcher->batch.ranges, (size_t)count + 1);
    holdings_route(client);
}

static int known_leader(const Client *client, int partition)
{
    const Scenario *scenario = client->world->scenario;
    const int topic = scenario->topic_of_partition[partition];
    if (client->directory.leadership == NULL ||
        partition - scenario->topics[topic].first_partition >= metadata_partitions(client, topic))
        return NO_BROKER;
    return partition_leader(client->world, client->directory.leadership, partition);
}

static void route_holding(Client *client, Holding *holding)
{
    Fetcher *fetcher = &client->fetcher;
    const int broker = known_leader(client, holding->partition);
    holding->requested &= broker == holding->broker;
    holding->broker = broker;
    if (broker == NO_BROKER) {
        fetcher->leaderless++;
        return;
    }
    Source *source = &fetcher->sources[broker];
    if (source->holdings == NULL)
        source->holdings = g_ptr_array_new();
    g_ptr_array_add(source->holdings, holding);
    source->buffered += holding_is_buffered(holding);
}

void holdings_route(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++) {
        Source *source = &fetcher->sources[fetcher->busy_brokers[i]];
        g_ptr_array_set_size(source->holdings, 0);
        source->buffered = 0;
    }
    fetcher->leaderless = fetcher->busy_count = 0;
    for (guint i = 0; i < fetcher->holdings->len; i++)
        route_holding(client, fetcher_holding(fetcher, i));
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++) {
        const Source *source = &fetcher->sources[broker];
        if (source->in_flight || (source->holdings != NULL && source->holdings->len > 0))
            fetcher->busy_brokers[fetcher->busy_count++] = broker;
    }
    if (fetcher->leaderless > 0)
        metadata_request(client);
}
