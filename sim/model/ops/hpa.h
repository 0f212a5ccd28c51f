/* How Kubernetes' HorizontalPodAutoscaler gets from the size that its metrics recommend to the size that it
 * sets (horizontal.go). It has two rules, and which one holds depends on whether the HPA has a `behavior`. */
#pragma once

#include "scenario/pod_spec.h"
#include "trace/trace.h"

typedef struct Hpa {
    const AutoscaleSpec *spec;
    GArray *syncs; /* as far back as a window or a policy reaches */
} Hpa;

typedef struct HpaDecision {
    int size;
    TraceCause held_by; /* why `size` is not the recommended one; CAUSE_NONE if it is */
} HpaDecision;

/* A new HPA takes the size that it finds as its first recommendation. */
void hpa_init(Hpa *hpa, const AutoscaleSpec *spec, Micros now, int size);
void hpa_clear(Hpa *hpa);

/* Brings a size within the bounds, as the HPA does before it looks at any metric. */
HpaDecision hpa_enforce_bounds(Hpa *hpa, Micros now, int size);

/* Makes one sync, and remembers it for later windows and policies. `size` is within the bounds. */
HpaDecision hpa_decide(Hpa *hpa, Micros now, int size, int recommended);
