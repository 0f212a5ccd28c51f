/* What a group must hold to whatever is done to it, judged from a finished run. Each guarantee is a bound on
 * a metric, so any run of a scenario shows whether it is broken. */
#pragma once

#include "observe/result.h"

/* The gravest comes first. */
typedef enum Guarantee {
    GUARANTEE_SINGLE_ASSIGNMENT,
    GUARANTEE_NO_LOSS,
    /* once the faults have healed */
    GUARANTEE_ONE_OWNER,
    GUARANTEE_COMMITS_ADVANCE,
    GUARANTEE_SETTLES,
    /* the user's own */
    GUARANTEE_SLO,
    GUARANTEE_COUNT,
} Guarantee;

/* What in the group's own settings accounts for a breach. */
typedef enum Culprit {
    CULPRIT_NONE,
    CULPRIT_OFFSET_RESET,
    CULPRIT_EARLY_COMMIT,
    CULPRIT_FATAL_ERROR,
    CULPRIT_JOIN_REFUSED,
    CULPRIT_LONG_BATCH,
    CULPRIT_GC,
    CULPRIT_OVERLOAD,
    CULPRIT_FAILING_RECORD,
    CULPRIT_COUNT,
} Culprit;

typedef struct Demands {
    bool waived[GUARANTEE_COUNT];
    const GArray *slos; /* of Bound */
} Demands;

static inline bool demands_include(const Demands *demands, Guarantee guarantee)
{
    return !demands->waived[guarantee] && (guarantee != GUARANTEE_SLO || demands->slos->len > 0);
}

typedef struct Breach {
    bool broken;
    Guarantee guarantee;
    Culprit culprit;
    Bound bound;
    double value;
    double plain_value; /* as `expect` sees it: a latency without the records that still wait */
} Breach;

/* The gravest breach, if any. `patience` is how long the group may have been out of order at the end. */
Breach guarantees_find_breach(const RunResult *result, const Demands *demands, Micros patience);

static inline bool guarantee_is_of_recovery(Guarantee guarantee)
{
    return guarantee >= GUARANTEE_ONE_OWNER && guarantee <= GUARANTEE_SETTLES;
}

/* The names that flags and JSON use. The list of guarantees ends with NULL. */
extern const char *const GUARANTEE_NAMES[GUARANTEE_COUNT + 1];
extern const char *const CULPRIT_NAMES[CULPRIT_COUNT];
