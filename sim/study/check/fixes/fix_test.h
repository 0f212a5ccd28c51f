/* The figure by which a finding's fixes are judged, the run that gives it, and what is demanded of it. */
#pragma once

#include "study/check/check.h"

/* Each has a row in the table of fix_test.c. */
typedef enum Measure {
    MEASURE_FAILURES,
    MEASURE_EXPULSIONS,
    MEASURE_LAPSES,   /* sessions that the coordinator or the client itself ended */
    MEASURE_TIMEOUTS, /* of requests */
    MEASURE_IDLE,
    MEASURE_OUTAGE,
    MEASURE_REBALANCE,
    MEASURE_FINAL_LAG,
    MEASURE_LOST,
    MEASURE_DUPLICATES,
    MEASURE_KILLED,
    MEASURE_FINAL_LOAD,
    MEASURE_DOUBLE_OWNERS,
    MEASURE_IDLE_CONSUMERS,
    MEASURE_IMBALANCE,
    MEASURE_FLAPS,
    MEASURE_WAIT,
    MEASURE_BLOCKED,
    MEASURE_GIVEN_UP,
    MEASURE_LOAD,
    MEASURE_DEPENDENCY_LOAD,
    MEASURE_PAUSE_MARGIN,
    MEASURE_BATCH_MARGIN,
    MEASURE_TARGET,
    MEASURE_COUNT,
} Measure;

typedef enum Demand {
    DEMAND_CURE,    /* the measure comes down to `goal` */
    DEMAND_GAIN,    /* the measure gets clearly better */
    DEMAND_NOTHING, /* the measure is only told */
} Demand;

typedef struct FixTest {
    DrillKind drill;
    int64_t amount; /* see DrillKind */
    Measure measure;
    Demand demand;
    double goal;
    const Bound *target;    /* for MEASURE_TARGET, which demands that it is met */
    int entry;              /* for MEASURE_LOAD: the number of the entry whose load counts */
    int dependency;         /* for MEASURE_DEPENDENCY_LOAD */
    bool confirms_finding;  /* the finding is only a suspicion, and is dropped unless a fix passes */
    bool needs_other_seeds; /* the measure varies by chance, so the gain must show with other seeds too */
    bool tells_crash_cost;  /* the fix may make a crash dearer, and the report then says so */
} FixTest;

/* Below, `check` is the service as it is, `fixed` is the service with a fix, and `after` is the figure of
 * that. All of these may make runs. */

/* The figure of `measured`, which is `check` or `fixed`. NaN if the run has no result. */
double fix_test_measure(const FixTest *test, const ServiceCheck *check, const ServiceCheck *measured);
bool fix_test_passes(const FixTest *test, const ServiceCheck *check, double after);

/* Whether the fix gains with each of several seeds, and clearly over all of them. */
bool fix_test_is_beyond_chance(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed);

/* "expulsions in the backlog drill: 0 instead of 108.", for the caller to free. */
char *fix_test_describe(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed,
                        double after);
