/* The arrival maps of a scenario's partitions. Whoever asks with the same seed gets the same records as the
 * run. */
#pragma once

#include "records/arrivals.h"
#include "scenario/scenario.h"

/* Sets up the map of one partition, by its id. Release it with arrivals_clear, before the scenario is freed.
 */
void arrival_map_init(Arrivals *map, const Scenario *scenario, uint64_t seed, int partition);

/* The maps of all partitions, by id. */
Arrivals *arrival_maps_new(const Scenario *scenario, uint64_t seed);
void arrival_maps_free(Arrivals *maps, const Scenario *scenario);
