#include "model/ops/scaling.h"

#include "model/ops/pod.h"

typedef enum PodHealth { WITHOUT_POD, DOWN, STARTING, NOT_AVAILABLE, AVAILABLE } PodHealth;

typedef struct RankedReplica {
    int replica;
    int rank; /* the lowest is chosen first */
} RankedReplica;

enum { AGE_CLASSES = 65 };

/* A ReplicaSet compares ages only by their power of two, in nanoseconds. */
static int age_class(Micros age)
{
    return (int)g_bit_storage((gulong)age * 1000);
}

/* A ReplicaSet gives up pods that are not ready before those that are, and of equals the youngest
 * (ActivePodsWithRanks). */
static int worth_keeping(const Pod *pod)
{
    const Micros now = world_now(pod->workload->fleet->world);
    if (!pod_is_live(pod))
        return WITHOUT_POD;
    if (pod_is_available(pod))
        return AVAILABLE * AGE_CLASSES + age_class(now - pod->available_from);
    const PodHealth health = pod->phase == POD_STARTING         ? STARTING
                             : process_is_running(pod->process) ? NOT_AVAILABLE
                                                                : DOWN;
    return (int)health * AGE_CLASSES + age_class(now - pod->created_at);
}

/* In a deploy a replica can have two pods, and is worth as much as the better one. A new pod takes a place
 * that is free before one whose last pod is still shutting down. A StatefulSet goes by number alone. */
static int rank_of(const Workload *workload, int replica, bool grows)
{
    int rank = 0;
    FOR_EACH_POD(pod, workload, replica, replica + 1) {
        rank = MAX(rank, grows ? pod->phase != POD_ABSENT : worth_keeping(pod));
    }
    return workload->entry->is_statefulset ? 0 : rank;
}

static int compare_ranks(const void *a, const void *b)
{
    return ((const RankedReplica *)a)->rank - ((const RankedReplica *)b)->rank;
}

void scaling_choose_replicas(Workload *workload, int size)
{
    const int replicas = workload->entry->replicas;
    const bool grows = size > workload->size;
    SIM_ASSERT(workload->fleet->world->engine, size >= 0 && size <= replicas);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(RankedReplica));
    /* The sort is stable, so of equals the lowest number comes and the highest goes. */
    for (int i = 0; i < replicas; i++) {
        const int replica = grows ? i : replicas - 1 - i;
        const RankedReplica candidate = {replica, rank_of(workload, replica, grows)};
        if (workload->is_wanted[replica] != grows)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_ranks);
    SIM_ASSERT(workload->fleet->world->engine,
               (int)candidates->len == (grows ? replicas - workload->size : workload->size));
    for (int i = 0; i < abs(size - workload->size); i++)
        workload->is_wanted[g_array_index(candidates, RankedReplica, i).replica] = grows;
    workload->size = size;
}

void scaling_remove_surplus(Workload *workload)
{
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        if (pod_is_live(pod) && !pod_is_wanted(pod))
            pod_delete(pod, workload->scale_times, CAUSE_SCALING);
    }
}

static bool has_available_pod(const Workload *workload, int replica)
{
    bool found = false;
    FOR_EACH_POD(pod, workload, replica, replica + 1) {
        found |= pod_is_available(pod);
    }
    return found;
}

bool scaling_advance_in_order(Workload *workload, const PodTimes *times, TraceCause cause)
{
    for (int replica = 0; replica < workload->size; replica++) {
        pod_fill_replica(workload, replica, times, cause);
        if (!has_available_pod(workload, replica))
            return false;
    }
    for (int replica = workload->entry->replicas - 1; replica >= workload->size; replica--) {
        FOR_EACH_POD(pod, workload, replica, replica + 1) {
            if (pod_is_live(pod))
                pod_delete(pod, workload->scale_times, CAUSE_SCALING);
            if (pod->phase != POD_ABSENT)
                return false;
        }
    }
    return true;
}
