/* What a study keeps of one run. */
#pragma once

#include "observe/result.h"

/* Only STATUS_OK can pass, whatever the targets. */
typedef enum RunStatus {
    STATUS_OK,
    STATUS_LAG_GROWS,
    STATUS_COMMITS_STALL,
    STATUS_REFUSED,
    STATUS_COUNT,
} RunStatus;

typedef struct Outcome {
    RunStatus status;
    const char *refusal; /* borrowed; NULL unless refused */
    double metrics[METRIC_COUNT];
    double judged[METRIC_COUNT];
} Outcome;

Outcome outcome_of_run(const Scenario *scenario, const RunResult *result);
Outcome outcome_of_refusal(const char *refusal);

/* Whether some consumer ends with more work arriving than it can do, and no autoscaler to help. */
bool outcome_is_overloaded(const Scenario *scenario, const RunResult *result);

/* As runs.csv has it: "lag_grows". */
const char *run_status_name(RunStatus status);

/* What a record costs its thread on average, slow ones included. */
double mean_work_us(const ConsumerSpec *spec);
