/* Plays the scenario's starts and events, and keeps what else acts on its consumers. */
#pragma once

#include "model/ops/autoscaler.h"
#include "model/ops/faults.h"

typedef struct Cue Cue;

typedef struct Service {
    Workload workload;
    Autoscaler autoscaler;
    FaultSource *faults;
} Service;

typedef struct Script {
    Fleet *fleet;
    Service *services; /* by entry */
    Cue *cues;
} Script;

void script_init(Script *script, Fleet *fleet);
void script_clear(Script *script);
