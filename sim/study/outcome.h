/* What a study keeps of one run. */
#pragma once

#include "observe/result.h"
#include "scenario/scenario.h"

/* Whether the verdict is that the run keeps up, and if not, in what way. Only STATUS_OK can pass, whatever
 * the targets. */
typedef enum RunStatus {
    STATUS_OK,
    STATUS_LAG_GROWS,
    STATUS_COMMITS_STALL,
    STATUS_REFUSED,
    STATUS_BEHIND, /* it ends with a backlog, though lag does not grow */
    STATUS_COUNT,
} RunStatus;

typedef struct Outcome {
    RunStatus status;
    VerdictCode verdict;   /* VERDICT_COUNT where there is none, as when the run was refused */
    uint32_t all_verdicts; /* a bit for each code that applies */
    bool has_unfinished_deploy;
    double steps;         /* the work that a queue's run took, which is the same on every machine */
    double fullest_batch; /* of the entry that batch_fill.h watches; NaN if that is unknown */
    const char *refusal;  /* borrowed; NULL unless refused */
    const char *caveats;  /* borrowed; what the run did not test as written, or NULL */
    int skipped_until;    /* one more than the highest number of an event that the run skipped; 0 if none */
    double metrics[METRIC_COUNT];
    double judged[METRIC_COUNT]; /* the figures that targets are held against */
} Outcome;

/* Sorts the verdict, which observe/judge gave, into a status. */
RunStatus run_status_of(const Verdict *verdict);

bool has_unfinished_deploy(const RunResult *result);

Outcome outcome_of_run(const Scenario *scenario, const RunResult *result);
Outcome outcome_of_refusal(const char *refusal);

/* Returns the word in runs.csv, such as "lag_grows". */
const char *run_status_name(RunStatus status);
