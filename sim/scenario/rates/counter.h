/* Recognises cumulative counters, such as a partition's offset, and makes rates of them. The table must be
 * settled. */
#pragma once

#include "scenario/rates/table.h"
#include "scenario/rates/unit.h"

/* Whether the values rise so steadily, or so high, that they are more likely a counter than in `unit`. */
bool rate_counter_is_likely(const RateSeries *series, const RateUnit *unit);

/* Whether the values can be a counter's. One that is not stated to be one must also count whole things. */
bool rate_counter_is_possible(const RateSeries *series, bool is_stated);

/* Replaces the values by their growth in a second, and returns how often they fell. The series must have a
 * value. */
int rate_counter_differentiate(const RateSeries *series);
