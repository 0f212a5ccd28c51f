#include "model/ops/workload.h"

void workload_trace(const Workload *workload, TraceEvent event)
{
    event.entry = (int)(workload->entry - workload->fleet->world->scenario->entries);
    world_trace_cluster(workload->fleet->world, &event);
}

int workload_live_pods(const Workload *workload)
{
    int live = 0;
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        live += pod_is_live(pod);
    }
    return live;
}

static bool outranks(const Pod *pod, const Pod *other)
{
    return other == NULL ||
           (pod->phase != other->phase ? pod->phase == POD_RUNNING : pod->revision > other->revision);
}

Pod *workload_current_pod(const Workload *workload, int replica)
{
    Pod *current = NULL;
    FOR_EACH_POD(pod, workload, replica, replica + 1) {
        if ((pod->phase == POD_RUNNING || pod->phase == POD_TERMINATING) && outranks(pod, current))
            current = pod;
    }
    return current;
}

/* A StatefulSet never has two pods of one name. */
bool workload_allows_overlap(const Workload *workload)
{
    return !workload->entry->is_statefulset ||
           (workload->deploy != NULL && workload->deploy->rollout.strategy == STRATEGY_ROLLING);
}

/* Whether the pod is up, and will have become available in `ahead` from now. */
static bool is_available_in(const Pod *pod, Micros ahead)
{
    const bool runs = pod->phase == POD_RUNNING && process_is_running(pod->process);
    return (runs || pod_is_ready_while_starting(pod)) &&
           world_now(pod->workload->fleet->world) + ahead >= pod->available_from;
}

bool pod_is_available(const Pod *pod)
{
    return is_available_in(pod, 0);
}

int workload_ready_pods(const Workload *workload)
{
    int ready = 0;
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        ready += is_available_in(pod, pod->times != NULL ? pod->times->ready : 0);
    }
    return ready;
}
