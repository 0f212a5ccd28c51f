/* How busy a service's consumers are. scenario/work_estimate.h gives what their processing costs. Runs add
 * which partitions each one holds, and what polls, fetches and commits cost. */
#pragma once

#include "study/check/service.h"

/* A consumer that is busier than the first has little headroom, and fixes aim for the second. */
#define TIGHT_LOAD 0.85
#define GOOD_LOAD 0.7

/* The first call of either of these measures both. The loads go by entry, and the service owns them. */
Capacity service_capacity(CheckedService *service);
const EntryLoad *service_loads(CheckedService *service);

/* The share of a dependency's capacity that all its callers need at their peak rates. */
double dependency_load(const Scenario *calm, int dependency);

/* The mean records a second of one partition of a topic. */
double mean_partition_rate(const Scenario *calm, int topic);

/* The consumer with the most processing to do at the end of a run, at the peak rate. Keys are taken as evenly
 * spread, so that the assignor is not blamed for a hot partition. */
typedef struct FinalLoad {
    int consumer;
    double rate;
    double load;
} FinalLoad;

FinalLoad final_load(const CheckedService *service, const DrillRun *run);
