/* Standard trials for any scenario: its consumers, traffic and cluster, with one thing done to them. */
#pragma once

#include "scenario/document.h"

/* Beside a kind is what its `amount` means. */
typedef enum DrillKind {
    DRILL_DEPLOY,
    DRILL_CRASH,
    DRILL_SCALE_DOWN,
    DRILL_PROTOCOLS_COUNT,
    DRILL_PAUSE = DRILL_PROTOCOLS_COUNT, /* of one pod: its length; 0 for 30 s */
    DRILL_BACKLOG,                       /* records in each partition; 0 for drill_backlog */
    DRILL_COORDINATOR,
    DRILL_SLOW_DEPENDENCY,
    DRILL_RESTART, /* a static member's container is killed, and is back within its session */
    /* probes, which answer one question each and have no description */
    DRILL_REST,
    DRILL_GROWTH,
    DRILL_BUSY_CRASH,
    DRILL_RESTART_AND_FAILOVER,
    DRILL_PAUSES,      /* of every pod, at several points between two heartbeats: their length */
    DRILL_SLOW_RECORD, /* its time */
    DRILL_SLOW_BATCH,  /* the time of each record */
    DRILL_FLOOD,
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

/* The scenario's own events, random faults and autoscalers are left out, and the group forms in a warm-up. A
 * deploy goes as the scenario's first one does, if it has any, but changes no setting. */
Drill drill_make(const Document *document, const Scenario *scenario, DrillKind kind,
                 const DrillOptions *options);
void drill_clear(Drill *drill);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drill, drill_clear)

/* How the entry's pods come and go in a drill. */
PodTimes drill_pod_times(const Scenario *scenario, const EntrySpec *entry);

/* The scenario's own; NULL if it has none for the entry. */
const EventSpec *drill_first_deploy(const Scenario *scenario, const EntrySpec *entry);

/* For each partition: a minute of traffic, or two full batches if that is more. */
int64_t drill_backlog(const Scenario *scenario);

/* The longest that a consumer's two rebalance callbacks usually take together. */
Micros drill_callback_time(const Scenario *scenario);

/* How much longer a run must last before it can be judged, where a single record takes seconds or more. */
Micros drill_patience(const Scenario *scenario);
