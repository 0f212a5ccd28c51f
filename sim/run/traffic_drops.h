/* Lag peaks when a burst ends, which the even steps of the time series would miss. */
#pragma once

#include "scenario/scenario.h"

/* The times, rising, at which some topic's rate falls most: at most one in each of a fixed number of parts of
 * the run. The caller frees them. */
GArray *traffic_drops(const Scenario *scenario);
