/* A drill while it is being written. To add one, give it a DrillKind, a function that writes it into a draft,
 * and a row in the table of drill.c. */
#pragma once

#include "scenario/override/derive.h"
#include "study/drills/drill.h"
#include "study/drills/sizes.h"

/* The run lasts for `at + length + aftermath`. A drill sets `length`, and may change the other times. */
typedef struct DrillDraft {
    const Document *original;
    const Scenario *scenario; /* that was read from the original; some entry of it starts by itself */
    const DrillOptions *options;
    Document *document; /* of the drill; it begins without faults */
    Micros warmup;
    Micros at;     /* when the first thing is done */
    Micros length; /* from then until the last thing is done */
    Micros aftermath;
    GString *description;
} DrillDraft;

/* Adds an event that comes that long after `draft->at`. `who` may be NULL. */
Scope draft_add_event(DrillDraft *draft, EventKind kind, const char *who, Micros after);

void draft_set_length(DrillDraft *draft, Scope scope, const char *key, Micros length);

/* The name of the process that a fault hits. */
const char *draft_victim(const DrillDraft *draft);

/* Makes all consumers start at once, behind that many records in each partition, with no warm-up and no
 * aftermath. */
void draft_begin_behind(DrillDraft *draft, int64_t records, bool keeps_traffic);

/* A callback is paid once for each rebalance. It is no part of what a record or a batch costs. */
void draft_leave_callbacks_out(DrillDraft *draft, const EntrySpec *entry);

/* These are in pods.c. */
void draft_deploy(DrillDraft *draft);
void draft_crash(DrillDraft *draft);
void draft_scale_down(DrillDraft *draft);

/* These are in faults.c. */
void draft_pause(DrillDraft *draft);
void draft_backlog(DrillDraft *draft);
void draft_coordinator(DrillDraft *draft);
void draft_slow_dependency(DrillDraft *draft);
void draft_restart(DrillDraft *draft);

/* These are in failing.c. */
void draft_failing_dependency(DrillDraft *draft);
void draft_failing_record(DrillDraft *draft);
void draft_failing_join(DrillDraft *draft);
void draft_late_failure(DrillDraft *draft);

/* These are in probes.c. */
void draft_rest(DrillDraft *draft);
void draft_growth(DrillDraft *draft);
void draft_broker_crash(DrillDraft *draft);
void draft_busy_crash(DrillDraft *draft);
void draft_restart_and_failover(DrillDraft *draft);
void draft_pauses(DrillDraft *draft);
void draft_slow_record(DrillDraft *draft);
void draft_slow_batch(DrillDraft *draft);
void draft_slow_join(DrillDraft *draft);
void draft_flood(DrillDraft *draft);
