/* What follows from the scenario's own rates and settings, and is worked out rather than observed: who is
 * overloaded, how records are spread over the members, and what the traffic did during each spell. */
#pragma once

#include "observe/parts/ownership.h"
#include "scenario/scenario.h"

/* Enters all that into the result, whose other accounts must be closed. `ownership` is as the run left it. */
void loads_enter(const Scenario *scenario, const Ownership *ownership, RunResult *result);

/* The settings with which the consumer is last started. */
const ConsumerSpec *loads_final_spec(const Scenario *scenario, int consumer);
