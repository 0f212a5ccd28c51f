/* Standard trials for any scenario: its consumers, traffic and cluster, with one thing done to them. */
#pragma once

#include "scenario/document.h"

typedef enum DrillKind { DRILL_DEPLOY, DRILL_CRASH, DRILL_SCALE_DOWN, DRILL_KIND_COUNT } DrillKind;

typedef struct Drill {
    Document *document; /* NULL if the scenario has too few processes for it */
    char *description;
} Drill;

/* "scale-down" */
const char *drill_name(DrillKind kind);

/* The scenario's own events, random faults and autoscalers are left out, and the group forms in a warm-up. A
 * deploy goes as the scenario's first one does, if it has any, but changes no setting. */
Drill drill_make(const Document *document, const Scenario *scenario, DrillKind kind);
void drill_clear(Drill *drill);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drill, drill_clear)

/* How the entry's pods come and go in a drill. */
PodTimes drill_pod_times(const Scenario *scenario, const EntrySpec *entry);
