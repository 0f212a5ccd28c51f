/* The pods of one consumer entry, as a Kubernetes Deployment or StatefulSet keeps them, and what can be
 * asked of them. pod.h changes one pod, and reconcile.h decides which pods change. */
#pragma once

#include "model/app/process.h"

typedef struct Workload Workload;

typedef enum PodPhase { POD_ABSENT, POD_STARTING, POD_RUNNING, POD_TERMINATING } PodPhase;

/* How a pod whose node has gone is replaced. `times` is NULL if there is no such pod. */
typedef struct Replacement {
    const PodTimes *times;
    TraceCause cause;
} Replacement;

/* A place for a pod. A replica is one of the entry's numbered consumers, and has a spare place if a deploy
 * may run its new pod beside the old one. A running pod's process can be down, as after a crash. */
typedef struct Pod {
    Workload *workload;
    Process *process;
    PodPhase phase;
    int revision;
    const ConsumerSpec *spec;
    const PodTimes *times; /* NULL for a pod that is there from the start */
    Micros created_at;
    Micros available_from;
    Timer timer; /* starts the process of a starting pod, or kills one that is slow to stop */
    Timer availability;
    Timer eviction;   /* set while its node is lost */
    Replacement owed; /* once it is evicted */
} Pod;

struct Workload {
    Fleet *fleet;
    const EntrySpec *entry;
    Pod *pods;       /* by process; those of a replica are neighbours */
    int *created;    /* by replica: how many pods it has been given */
    bool *is_wanted; /* by replica: whether it should have a pod; a StatefulSet's are the lowest numbers */
    Replacement *replacements; /* by replica: what its next pod is for */
    int size;                  /* how many are wanted */
    int revision;
    const ConsumerSpec *spec;
    int revisions;       /* that there have been */
    int stable_revision; /* to which the deploy under way would roll back */
    const ConsumerSpec *stable_spec;
    const EventSpec *deploy;     /* the one under way, or NULL */
    int step;                    /* how many of that deploy's steps are behind it */
    Micros step_ends;            /* when the present step's pause is over; NEVER until the step is reached */
    const PodTimes *scale_times; /* of the last change of size */
    Timer reconcile;
};

/* Reports an event of the entry. */
void workload_trace(const Workload *workload, TraceEvent event);

/* Counts the pods that exist and are not being deleted, as the workload's status does. */
int workload_live_pods(const Workload *workload);

/* Counts the live pods that are Ready, whether or not they have been so for minReadySeconds. */
int workload_ready_pods(const Workload *workload);

/* The replica's newest pod whose process has been started; NULL if there is none. */
Pod *workload_current_pod(const Workload *workload, int replica);

/* Whether a replica's new pod may run beside its old one. */
bool workload_allows_overlap(const Workload *workload);

/* Without a probe, a pod is Ready from its container's start, whatever its process has done by then. */
static inline bool pod_is_ready_while_starting(const Pod *pod)
{
    return pod->phase == POD_STARTING && pod->times->lacks_probe;
}

/* Whether it has been Ready for minReadySeconds, and its process has not gone down since. */
bool pod_is_available(const Pod *pod);

static inline bool pod_is_wanted(const Pod *pod)
{
    return pod->workload->is_wanted[pod->process->spec->replica];
}

static inline bool pod_is_live(const Pod *pod)
{
    return pod->phase == POD_STARTING || pod->phase == POD_RUNNING;
}

static inline bool pod_is_outdated(const Pod *pod)
{
    return pod->phase != POD_ABSENT && pod->revision != pod->workload->revision;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `pod`
#define FOR_EACH_POD(pod, workload, from_replica, to_replica)                                                \
    for (Pod *pod = (workload)->pods + (ptrdiff_t)(from_replica) * (workload)->entry->pods_per_replica;      \
         pod < (workload)->pods + (ptrdiff_t)(to_replica) * (workload)->entry->pods_per_replica; pod++)
// NOLINTEND(bugprone-macro-parentheses)
