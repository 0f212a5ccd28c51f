/* The rate at which a scenario writes to all its topics together, in records a second. It is the scenario's
 * own rate, and not that of the records that were drawn from it. */
#pragma once

#include "observe/timeline.h"
#include "scenario/scenario.h"

double total_rate_mean(const Scenario *scenario, Micros from, Micros until);

/* The highest mean in any hundredth of that time. */
double total_rate_peak(const Scenario *scenario, Micros from, Micros until);

/* A new array with the range of the rate in each of the timeline's columns; NULL if the rate is constant. */
RateRange *total_rate_by_column(const Scenario *scenario, const Timeline *timeline);
