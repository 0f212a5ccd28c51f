/* What Kubernetes and chance do to the processes of one consumer entry. */
#pragma once

#include "engine/distribution.h"

/* How a pod comes and goes. */
typedef struct PodTimes {
    Distribution startup; /* from its creation until it subscribes */
    Micros ready;         /* from then until it counts as available */
    Micros grace;         /* from SIGTERM to SIGKILL; 0 kills at once */
} PodTimes;

typedef enum Strategy { STRATEGY_ROLLING, STRATEGY_STATEFULSET, STRATEGY_RECREATE } Strategy;

/* A number of pods, or a percentage of them. */
typedef struct PodShare {
    int amount;
    bool is_percent;
} PodShare;

typedef struct Rollout {
    Strategy strategy;
    PodShare surge;
    PodShare unavailable;
} Rollout;

/* A KEDA ScaledObject with a Kafka trigger, and the HorizontalPodAutoscaler that it makes. */
typedef struct AutoscaleSpec {
    int min;
    int max;
    int64_t lag_threshold;
    int64_t activation_lag;
    Micros period;
    Micros polling;
    Micros cooldown;
    double tolerance;
    Micros scale_up_window;
    Micros scale_down_window;
    bool allow_idle;
    PodTimes times;
} AutoscaleSpec;

typedef enum FaultKind { FAULT_CRASH, FAULT_PAUSE, FAULT_KIND_COUNT } FaultKind;

/* A Poisson process for each replica. */
typedef struct FaultSpec {
    Micros every;        /* on average; 0 for never */
    Distribution length; /* of the pause, or of the time down */
} FaultSpec;
