/* The measures of whether a group keeps up with its traffic, on which the judge rests. */
#pragma once

#include "observe/records/usual_wait.h"
#include "observe/result.h"

/* The share of the consumer's time that the records of these partitions need at the end of the run. */
double keeping_up_load(const Scenario *scenario, const RunResult *result, int consumer, const int *partitions,
                       int count);

typedef struct Overload {
    int consumer; /* TRACE_NOBODY if all can keep up */
    double load;  /* the work that arrives for it, as a share of its time */
} Overload;

/* The busiest consumer that ends with more work arriving than it can do, and has no autoscaler to help it. */
Overload keeping_up_find_overload(const Scenario *scenario, const RunResult *result);

bool keeping_up_lag_grows(const Scenario *scenario, const RunResult *result);
bool keeping_up_ends_with_backlog(const Scenario *scenario, const RunResult *result);
bool keeping_up_commits_stall(const Scenario *scenario, const RunResult *result);
