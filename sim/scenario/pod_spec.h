/* What Kubernetes and chance do to the processes of one consumer entry. */
#pragma once

#include "engine/distribution.h"
#include "kafka/partitions.h"

#include <math.h>

/* How a pod comes and goes. */
typedef struct PodTimes {
    Distribution startup;  /* from its creation until it subscribes */
    Micros ready;          /* from being Ready until it counts as available */
    Micros grace;          /* from SIGTERM to SIGKILL; 0 kills at once */
    bool lacks_probe;      /* it is Ready without waiting for its consumer to subscribe */
    Micros earliest_ready; /* from its creation: it is never Ready sooner */
} PodTimes;

typedef enum Strategy { STRATEGY_ROLLING, STRATEGY_STATEFULSET, STRATEGY_RECREATE } Strategy;

/* A number of pods, or a percentage of them. */
typedef struct PodShare {
    int amount;
    bool is_percent;
} PodShare;

/* A point at which a rolling deploy halts, as the canary of an Argo Rollout does. */
typedef struct RolloutStep {
    PodShare new_pods;
    bool keeps_old; /* the new pods run beside all the old ones, whatever the surge is */
    Micros pause;   /* from when the step is reached until the deploy goes on */
} RolloutStep;

typedef struct Rollout {
    Strategy strategy;
    PodShare surge;
    PodShare unavailable;
    int step_count;
    const RolloutStep *steps;
    bool rolls_back; /* after its last step it goes back to the version before */
} Rollout;

/* Some of an entry's pods: a number, or a percentage that is rounded up. An amount of 0 stands for all. */
typedef struct PodPortion {
    double amount;
    bool is_percent;
} PodPortion;

static inline int pod_portion_of(PodPortion portion, int pods)
{
    const double wanted = portion.is_percent ? ceil(portion.amount * pods / 100 - 1e-9) : portion.amount;
    return portion.amount > 0 ? (int)fmin(fmax(wanted, 1), pods) : pods;
}

/* How machines go away. Each kind of event has only some of these. */
typedef struct MachineOutage {
    Micros down;          /* until the node, the zone or each broker of a roll is back; may be NEVER */
    Micros evicted_after; /* from the loss of a node until its pods are deleted; may be NEVER */
    Micros notice;        /* until a spot node is gone */
    Micros gap;           /* from one broker's return until the next is stopped */
    int zones;
    int zone;
} MachineOutage;

/* One Kafka trigger of a KEDA ScaledObject, or one metric of lag of a HorizontalPodAutoscaler. */
typedef struct LagTrigger {
    TopicSet topics; /* if it is empty, the trigger counts all that the pods subscribe to */
    int64_t lag_threshold;
    bool targets_total; /* the threshold is a target for the whole lag, and not for each pod's share */
    int64_t activation_lag;
    bool resets_to_earliest;  /* a partition without a commit counts whole, and not as 1 */
    bool ignores_uncommitted; /* a partition without a commit counts as 0 */
    bool allow_idle;          /* the number of partitions does not cap the pods */
    bool limits_to_lagging;   /* the cap is the number of partitions that have lag */
    bool divides_evenly;      /* it asks only for sizes that divide the partitions */
} LagTrigger;

/* The most by which the size may change within a period. */
typedef struct ScalingPolicy {
    PodShare change;
    Micros period;
} ScalingPolicy;

typedef enum PolicyChoice { POLICY_MAX, POLICY_MIN, POLICY_DISABLED } PolicyChoice;

/* One direction of a HorizontalPodAutoscaler's `behavior`. */
typedef struct ScalingRules {
    Micros window;
    PolicyChoice choice;
    int policy_count;
    const ScalingPolicy *policies;
} ScalingRules;

/* A KEDA ScaledObject with Kafka triggers, and the HorizontalPodAutoscaler that it makes. */
typedef struct AutoscaleSpec {
    int min;
    int max;
    bool idles_at_zero; /* while no trigger is active there are no pods, whatever `min` is */
    int trigger_count;
    const LagTrigger *triggers;
    bool allow_idle; /* some trigger allows more pods than partitions */
    Micros period;
    Micros polling;
    Micros cooldown;
    double tolerance;
    bool has_behavior; /* without one the HPA follows its older rule, which knows only `down.window` */
    ScalingRules up;
    ScalingRules down;
    PodTimes times;
} AutoscaleSpec;

typedef enum FaultKind { FAULT_CRASH, FAULT_PAUSE, FAULT_KIND_COUNT } FaultKind;

/* A fault that strikes each replica at random, as a Poisson process. */
typedef struct FaultSpec {
    Micros every;        /* on average; 0 for never */
    Distribution length; /* of the pause, or of the time down */
} FaultSpec;
