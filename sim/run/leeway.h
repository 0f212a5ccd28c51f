/* How far from a fast-forwarded run's figure that of an exact run may lie. docs/performance.md states these
 * tolerances, and tests/cli/test_fast_forward.py holds fast-forward to them. */
#pragma once

#include "observe/result.h"
#include "scenario/scenario.h"

typedef struct Leeway {
    double least;
    double greatest;
} Leeway;

/* For a figure of which nothing else is known. */
Leeway leeway_at_most(Metric metric, double figure);

/* Narrower where the figure comes from polls that were played. */
Leeway leeway_in_run(const Scenario *scenario, const RunResult *result, Metric metric, double figure);
