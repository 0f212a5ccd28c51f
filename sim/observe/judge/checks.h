/* Whether a run meets the bounds that a user has set on its metrics, by `expect` or --slo. */
#pragma once

#include "observe/result.h"

typedef struct Check {
    const char *source; /* "expect" or "slo" */
    Bound bound;
    double value;
    bool holds;
} Check;

/* Returns a new GArray of Check. `slos` is a GArray of Bound. */
GArray *checks_of_run(const RunResult *result, const Bound *expect, int expect_count, const GArray *slos);
bool checks_all_hold(const GArray *checks);
