/* Plays the scenario's starts and events, and owns everything else that acts on its consumers: workloads,
 * autoscalers and random faults. */
#pragma once

#include "model/ops/autoscaler.h"
#include "model/ops/faults.h"

typedef struct ScheduledEvent ScheduledEvent;

typedef struct Service {
    Workload workload;
    Autoscaler autoscaler;
    FaultSource *faults;
} Service;

typedef struct Script {
    Fleet *fleet;
    Service *services; /* by entry */
    ScheduledEvent *events;
} Script;

/* Sets a timer for each start and each event. Those at one time act in the order of the file, starts
 * first. */
void script_init(Script *script, Fleet *fleet);
void script_clear(Script *script);
