/* One service under check: its scenario as written, the calm form of that (calm.h), and the runs made of
 * them. Drills, margins and loads are simulated when they are first asked for, and kept. Every run is paid
 * for from the budget, so any of them may have been given up. */
#pragma once

#include "study/check/drill_run.h"

/* The most of something that gets nobody expelled. */
typedef struct Margin {
    double value;  /* in seconds; NaN where nothing could be run */
    bool is_floor; /* the search ended here, with no limit found */
} Margin;

typedef struct Capacity {
    double rate;         /* of all topics, in records a second */
    double highest_rate; /* NaN if it could not be measured */
    double load;         /* the share of its time that the busiest consumer needs */
    bool is_unstable;    /* full batches get members expelled */
} Capacity;

/* The busiest consumer of an entry, at rest. Each load is a share of its time. */
typedef struct EntryLoad {
    int partitions;
    double rate; /* of its busiest handler, where it has several */
    double load;
    double work_load;  /* the part that is processing */
    double batch_load; /* the part that is batch_cost, at full batches */
} EntryLoad;

typedef struct ServiceOptions {
    bool exact;
    const GArray *slos; /* of Bound */
    WorkBudget *budget;
    double own_run_steps; /* what the scenario as written is likely to take; 0 if that is unknown */
} ServiceOptions;

typedef struct CheckedService {
    ServiceOptions options;
    Document *document;
    Scenario *scenario;
    Document *calm_document;
    Scenario *calm;
    GPtrArray *runs; /* of DrillRun: all that service_drill has made */

    /* The run without any fault, and what it showed. */
    const DrillRun *rest;
    const char *victim; /* the process that holds the most partitions, which drills hit */
    int consumers;      /* that are running */
    int idle_consumers;
    bool runs_at_rest;    /* nobody fails or is expelled, and every partition has an owner */
    double usual_waiting; /* the most records that wait */

    /* What margins.h and load.h have measured. The arrays go by the probe that measures each. */
    bool is_measured[DRILL_KIND_COUNT];
    Margin margins[DRILL_KIND_COUNT];
    Capacity capacity;
    EntryLoad *loads;   /* by entry */
    bool lacks_margins; /* the budget did not cover some of these */
} CheckedService;

/* Takes the document over, also on failure, and makes the run at rest. NULL if the scenario cannot be read.
 */
CheckedService *service_new(Document *document, const ServiceOptions *options, GError **error);
void service_free(CheckedService *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckedService, service_free)

/* The run of a drill, lengthened until the group is seen to be recovering. The service owns it. It is never
 * NULL, but may have no result. DrillKind says what `amount` means. */
const DrillRun *service_drill(CheckedService *service, DrillKind kind, int64_t amount);

/* Makes one short run, for the caller to free. */
DrillRun *service_probe(const CheckedService *service, DrillKind kind, int64_t amount);

/* Makes a run again with a later seed, for the caller to free. The scenario as written then gets jitter, as
 * a drill does. */
DrillRun *service_rerun(const CheckedService *service, const DrillRun *run, uint64_t seed_shift);

/* Lengthens drills until their recovery is seen, as far as the budget goes. That replaces their results, so
 * it comes after all findings have been made. */
void service_time_recoveries(CheckedService *service);

static inline bool drill_is_of_dependency(DrillKind kind)
{
    return kind == DRILL_SLOW_DEPENDENCY || kind == DRILL_FAILING_DEPENDENCY;
}

/* Whether --slo applies. A backlog, or a dependency that is slow or fails, is behind by design. */
static inline bool drill_has_targets(DrillKind kind)
{
    return kind == AS_WRITTEN ||
           (kind < DRILL_REST && kind != DRILL_BACKLOG && !drill_is_of_dependency(kind));
}
