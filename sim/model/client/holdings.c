#include "model/client/holdings.h"

#include "model/broker/partition_log.h"
#include "model/client/driver.h"

#include <stdlib.h>

void holdings_init(Client *client)
{
    const size_t brokers = (size_t)client->cluster->spec->brokers;
    client->fetcher = (Fetcher){.holdings = g_ptr_array_new(),
                                .sources = g_new0(FetchSource, brokers),
                                .busy_brokers = g_new(int, brokers),
                                .idle_brokers = g_new(int, brokers)};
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
    g_free(fetcher->idle_brokers);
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

PartitionList *holdings_list(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    PartitionList *list = partition_list_new((int)fetcher->holdings->len);
    for (guint i = 0; i < fetcher->holdings->len; i++)
        list->ids[list->count++] = fetcher_holding(fetcher, i)->partition;
    return list;
}

static void drop_holding(Client *client, Holding *holding)
{
    if (client->driver->holding_dropped != NULL)
        client->driver->holding_dropped(client, holding);
    client->fetcher.unpositioned -= holding->position == NO_OFFSET;
    g_free(holding);
}

static Holding *new_holding(Client *client, int partition)
{
    Holding *holding = g_malloc0(client->driver->holding_size);
    *holding = (Holding){.partition = partition,
                         .broker = NO_BROKER,
                         .position = NO_OFFSET,
                         .buffered_end = NO_OFFSET,
                         .commit_ceiling = INT64_MAX,
                         .record_bytes = scenario_topic_of(client->world->scenario, partition)->record_bytes};
    if (client->driver->holding_added != NULL)
        client->driver->holding_added(holding);
    client->fetcher.unpositioned++;
    return holding;
}

static int count_unpositioned(const Fetcher *fetcher)
{
    int count = 0;
    for (guint i = 0; i < fetcher->holdings->len; i++)
        count += fetcher_holding(fetcher, i)->position == NO_OFFSET;
    return count;
}

void holdings_replace(Client *client, const PartitionList *partitions)
{
    Fetcher *fetcher = &client->fetcher;
    client_interrupt(client, ASSUMED_ASSIGNMENT);
    const int count = partition_list_count(partitions);
    GPtrArray *next = g_ptr_array_sized_new((guint)count);
    guint old = 0;
    for (int i = 0; i < count; i++) {
        SIM_ASSERT(client->world->engine, i == 0 || partitions->ids[i - 1] < partitions->ids[i]);
        while (old < fetcher->holdings->len && fetcher_holding(fetcher, old)->partition < partitions->ids[i])
            drop_holding(client, fetcher_holding(fetcher, old++));
        const bool stays =
            old < fetcher->holdings->len && fetcher_holding(fetcher, old)->partition == partitions->ids[i];
        g_ptr_array_add(next,
                        stays ? fetcher_holding(fetcher, old++) : new_holding(client, partitions->ids[i]));
    }
    while (old < fetcher->holdings->len)
        drop_holding(client, fetcher_holding(fetcher, old++));
    g_ptr_array_unref(fetcher->holdings);
    fetcher->holdings = next;
    SIM_ASSERT_COSTLY(client->world->engine, fetcher->unpositioned == count_unpositioned(fetcher));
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
    FetchSource *source = &fetcher->sources[broker];
    if (source->holdings == NULL)
        source->holdings = g_ptr_array_new();
    g_ptr_array_add(source->holdings, holding);
}

void holdings_list_idle_brokers(Fetcher *fetcher)
{
    fetcher->idle_count = 0;
    for (int i = 0; i < fetcher->busy_count; i++)
        if (!fetcher->sources[fetcher->busy_brokers[i]].in_flight)
            fetcher->idle_brokers[fetcher->idle_count++] = fetcher->busy_brokers[i];
}

void holdings_route(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++) {
        FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        g_ptr_array_set_size(source->holdings, 0);
        source->soonest = NULL;
    }
    fetcher->leaderless = fetcher->busy_count = 0;
    for (guint i = 0; i < fetcher->holdings->len; i++)
        route_holding(client, fetcher_holding(fetcher, i));
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++) {
        const FetchSource *source = &fetcher->sources[broker];
        if (source->in_flight || (source->holdings != NULL && source->holdings->len > 0))
            fetcher->busy_brokers[fetcher->busy_count++] = broker;
    }
    holdings_list_idle_brokers(fetcher);
    if (client->driver->holdings_routed != NULL)
        client->driver->holdings_routed(client);
    if (fetcher->leaderless > 0)
        metadata_request(client);
}
