/* How a run stands at a point of its series, so that two runs of one scenario can be compared on the way. */
#pragma once

#include "observe/result.h"

typedef struct Milestone {
    Micros at;
    /* No group is rebalancing, every partition has one holder, and none is behind. Only then is the rest set.
     */
    bool is_calm;
    double metrics[METRIC_COUNT]; /* those that are counted as the run goes on */
    int outages;
    int delays;
    int running; /* consumers */
    int pods;
    double loads; /* the same in two runs if each consumer has the same rate of records in both */
} Milestone;
