/* What the readers of a run's trace are told of its scenario. */
#pragma once

#include "scenario/scenario.h"
#include "trace/lineup.h"

/* A new lineup in which everything has the number that it has in the scenario. */
Lineup *scenario_lineup(const Scenario *scenario);
