/* Follows a group's lag: KEDA between no pods and some, and the HorizontalPodAutoscaler from there on. */
#pragma once

#include "model/ops/workload.h"

typedef struct Autoscaler {
    Workload *workload;
    const AutoscaleSpec *spec;
    GArray *decisions; /* as far back as a window reaches */
    Micros last_active;
    Timer sync;
    Timer poll;
} Autoscaler;

/* Does nothing for an entry that has no autoscaler. */
void autoscaler_init(Autoscaler *autoscaler, Workload *workload);
void autoscaler_clear(Autoscaler *autoscaler);
