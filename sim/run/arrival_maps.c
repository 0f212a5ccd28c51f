#include "run/arrival_maps.h"

void arrival_map_init(Arrivals *map, const Scenario *scenario, uint64_t seed, int partition)
{
    g_assert(partition >= 0 && partition < scenario->partition_count);
    const TopicSpec *topic = scenario_topic_of(scenario, partition);
    arrivals_init(map, &topic->traffic, partition - topic->first_partition,
                  random_key(seed, topic->name, "arrivals"), scenario->duration - 1);
}

Arrivals *arrival_maps_new(const Scenario *scenario, uint64_t seed)
{
    Arrivals *maps = g_new(Arrivals, (size_t)scenario->partition_count);
    for (int partition = 0; partition < scenario->partition_count; partition++)
        arrival_map_init(&maps[partition], scenario, seed, partition);
    return maps;
}

void arrival_maps_free(Arrivals *maps, const Scenario *scenario)
{
    for (int partition = 0; partition < scenario->partition_count; partition++)
        arrivals_clear(&maps[partition]);
    g_free(maps);
}
