/* How a run's late records came about: what each is put down to, and when they arrived. It is all zeros
 * without a deadline. observe/records/late.h works it out. */
#pragma once

#include "engine/micros.h"

#include <glib.h>
#include <stdbool.h>

/* What a late record is put down to. The catching up after an event counts as that event. */
typedef enum BudgetCause {
    BUDGET_QUEUEING,
    BUDGET_DEPLOY,
    BUDGET_CRASH,
    BUDGET_PAUSE,
    BUDGET_AUTOSCALER,
    BUDGET_TRAFFIC,
    BUDGET_OVERLOAD,
    BUDGET_STARTUP,
    BUDGET_STOP,
    BUDGET_SCALING,
    BUDGET_NODE,
    BUDGET_SPOT,
    BUDGET_ZONE,
    BUDGET_BROKER,
    BUDGET_NETWORK,
    BUDGET_SLOW,
    BUDGET_FAILURE,
    BUDGET_DEPENDENCY,
    BUDGET_TOPIC,
    BUDGET_REBALANCE,
    BUDGET_LOST,
    BUDGET_CAUSE_COUNT,
} BudgetCause;

/* The name in JSON, such as "deploy", and the words for a reader, such as "deploys". */
const char *budget_cause_name(BudgetCause cause);
const char *budget_cause_words(BudgetCause cause);

/* The least and the most that a figure of a fast-forwarded run may be under --exact. */
typedef struct LateRange {
    double least;
    double greatest;
} LateRange;

/* The stretch of arrivals with the greatest share of late records. */
typedef struct WorstWindow {
    Micros from;
    Micros until;
    int64_t late;
    int64_t records;
} WorstWindow;

/* The late records among those that arrived in one step of the run. */
typedef struct BudgetStep {
    Micros until;
    double late[BUDGET_CAUSE_COUNT];
    double worst_share; /* of the windows that the step touches; 0 without windows */
} BudgetStep;

typedef struct Budget {
    Micros deadline;                   /* 0 if there is none */
    Micros window;                     /* 0 if the run is one window */
    int64_t spent[BUDGET_CAUSE_COUNT]; /* these add up to `late` */
    WorstWindow worst;

    /* A saved trace does not keep the rest. */
    GArray *steps;          /* of BudgetStep, from the end of the warm-up; may be NULL */
    double standard_error;  /* of `late`, as far as it rests on fast-forward's samples */
    double sampled_records; /* from which it was estimated */
    LateRange late_range;
    LateRange worst_share_range;
} Budget;

/* Lists the causes that spent anything, the dearest first, and returns how many there are. */
int budget_rank_causes(const Budget *budget, BudgetCause ranked[BUDGET_CAUSE_COUNT]);
