/* Standard trials for any scenario: its consumers, traffic and cluster, with one thing done to them. */
#pragma once

#include "scenario/document.h"

/* Some kinds take an `amount`, whose meaning stands beside them. */
typedef enum DrillKind {
    DRILL_DEPLOY,
    DRILL_CRASH,
    DRILL_SCALE_DOWN,
    DRILL_PROTOCOLS_COUNT, /* `protocols` runs the drills above, and `check` runs most others too */
    DRILL_PAUSE =
        DRILL_PROTOCOLS_COUNT, /* one pod freezes for `amount` microseconds, or for 30 s if that is 0 */
    DRILL_BACKLOG,             /* `amount` records wait in each partition, or drill_backlog if that is 0 */
    DRILL_COORDINATOR,         /* the coordinator's broker restarts */
    DRILL_SLOW_DEPENDENCY,
    DRILL_FAILING_DEPENDENCY, /* it befalls only the entries whose retries are known (study/retries.h) */
    DRILL_RESTART,            /* a static member's container is killed, and is back within its session */
    /* The rest are probes, which answer one question each and are not shown to the user. */
    DRILL_REST,       /* nothing is done */
    DRILL_GROWTH,     /* a topic gains a partition */
    DRILL_BUSY_CRASH, /* a pod is killed in the middle of a record */
    DRILL_RESTART_AND_FAILOVER,
    DRILL_BROKER_CRASH, /* the coordinator's broker is killed, `amount` microseconds later than usual */
    DRILL_PAUSES, /* every pod freezes for `amount` microseconds, at several points between two heartbeats */
    DRILL_SLOW_RECORD,    /* one record takes `amount` microseconds */
    DRILL_SLOW_BATCH,     /* each record of a full batch takes `amount` microseconds */
    DRILL_SLOW_JOIN,      /* a new pod waits `amount` microseconds for the others to rejoin */
    DRILL_FAILING_RECORD, /* one record always fails */
    DRILL_FAILING_JOIN,   /* a pod is added during that record's longest back-off */
    DRILL_LATE_FAILURE,   /* the last record of a full batch fails once */
    DRILL_FLOOD,          /* more records wait than can be read */
    DRILL_KIND_COUNT,
} DrillKind;

/* How many times as long all work takes while a dependency is slow. */
enum { DRILL_SLOWDOWN = 10 };

typedef struct DrillOptions {
    int64_t amount;
    const char *victim;     /* the process that a fault hits; NULL for the first of the largest entry */
    Micros aftermath;       /* how long the run goes on after the last thing is done */
    bool may_go_one_by_one; /* a deploy gets the time for that, whatever its strategy */
} DrillOptions;

typedef struct Drill {
    Document *document; /* NULL if the scenario has too few processes for it */
    char *description;
    Micros at; /* when the first thing is done */
} Drill;

/* "scale-down" */
const char *drill_name(DrillKind kind);

/* `scenario` was read from `document`. Its own events, random faults and autoscalers are left out, and the
 * group forms in a warm-up. A deploy goes as the scenario's first one does, if it has any, but changes no
 * setting. */
Drill drill_make(const Document *document, const Scenario *scenario, DrillKind kind,
                 const DrillOptions *options);
void drill_clear(Drill *drill);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drill, drill_clear)

/* Turns on the timing noise of real clients, unless the scenario says whether to. */
void drill_add_jitter(Document *document);

/* How the entry's pods come and go in a drill. */
PodTimes drill_pod_times(const Scenario *scenario, const EntrySpec *entry);

/* The scenario's first deploy of the entry; NULL if it has none. */
const EventSpec *drill_first_deploy(const Scenario *scenario, const EntrySpec *entry);

/* A drill may last longer than its scenario. This keeps the entries that would start after the scenario's end
 * from ever starting. */
void drill_keep_late_entries_out(Document *document, const Scenario *scenario);
