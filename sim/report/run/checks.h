/* The outcome of `expect` and --slo for one run. */
#pragma once

#include "observe/result.h"

typedef struct Check {
    const char *source; /* "expect" or "slo" */
    Bound bound;
    double value;
    bool holds;
} Check;

/* A GArray of Check. `slos` is a GArray of Bound. */
GArray *checks_evaluate(const Scenario *scenario, const RunResult *result, const GArray *slos);
bool checks_all_hold(const GArray *checks);
