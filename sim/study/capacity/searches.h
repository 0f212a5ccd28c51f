/* The two searches of a review: for the fewest pods at some traffic, and for the most traffic at some size.
 */
#pragma once

#include "study/capacity/conditions.h"

/* No traffic above this percentage is tried. */
enum { MOST_TRAFFIC = 10000 };

/* Returns the fewest pods, from `least.pods` on, that meet the conditions at `least.traffic`; 0 if none do.
 *
 * More pods are not always better: capacity rises in steps, an assignor may put two heavy partitions together
 * at one size alone, and a larger group has a longer deploy. So sizes are tried from the smallest up. Those
 * that leave a consumer more work than it can do need no run. The first few others are all played, and then
 * each that relieves the busiest consumer or is a fifth larger than the last. */
int search_fewest_pods(Prober *prober, ConditionSet set, Sizing least, Rigour rigour);

typedef struct MostTraffic {
    int traffic;
    Condition binding; /* the one that fails first beyond it; CONDITION_COUNT if the load alone decides */
} MostTraffic;

/* Returns the most traffic, to within a few percent, at which `known.pods` meet the conditions. They must do
 * so at `known.traffic`, unless that is 0. With 0 pods, each condition gets as many as can be of use. */
MostTraffic search_most_traffic(Prober *prober, ConditionSet set, Sizing known, Rigour rigour);
