#include "model/ops/reconcile.h"

#include "model/ops/pod.h"
#include "model/ops/rollout.h"
#include "model/ops/scaling.h"

/* No replica ever has two live ones of the present revision. */
static bool has_no_twins(const Workload *workload)
{
    for (int replica = 0; replica < workload->entry->replicas; replica++) {
        int fresh = 0;
        FOR_EACH_POD(pod, workload, replica, replica + 1) {
            fresh += pod_is_live(pod) && !pod_is_outdated(pod);
        }
        if (fresh > 1)
            return false;
    }
    return true;
}

static void reconcile(void *owner)
{
    Workload *workload = owner;
    const bool is_in_order =
        workload->entry->scales_in_order &&
        (workload->deploy == NULL || workload->deploy->rollout.strategy == STRATEGY_STATEFULSET);
    if (!is_in_order)
        scaling_remove_surplus(workload);
    if (workload->deploy == NULL && is_in_order) {
        scaling_advance_in_order(workload, workload->scale_times, CAUSE_SCALING);
    } else if (workload->deploy == NULL) {
        for (int replica = 0; replica < workload->entry->replicas; replica++)
            pod_fill_replica(workload, replica, workload->scale_times, CAUSE_SCALING);
    } else if (rollout_advance(workload)) {
        workload->deploy = NULL;
        workload_trace(workload, (TraceEvent){.kind = TRACE_DEPLOY_ENDED});
    }
    SIM_ASSERT_COSTLY(workload->fleet->world->engine, has_no_twins(workload));
}

/* The pods of an entry that starts `never` wait for a start event. A deploy or a change of size creates
 * them like any others, so they are first forgotten. It returns whether there were any. */
static bool forget_unstarted_pods(Workload *workload)
{
    bool found = false;
    if (workload->entry->start != NEVER)
        return false;
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        if (pod->phase == POD_RUNNING && pod->process->lives == 0) {
            pod_forget(pod);
            found = true;
        }
    }
    return found;
}

void workload_deploy(Workload *workload, const EventSpec *deploy)
{
    forget_unstarted_pods(workload);
    /* A canary that was going to be rolled back never becomes the stable version. */
    if (workload->deploy == NULL || !workload->deploy->rollout.rolls_back) {
        workload->stable_revision = workload->revision;
        workload->stable_spec = workload->spec;
    }
    workload->revision = ++workload->revisions;
    workload->spec = deploy->spec;
    workload->deploy = deploy;
    workload->step = 0;
    workload->step_ends = NEVER;
    workload_trace(workload, (TraceEvent){.kind = TRACE_DEPLOY_BEGAN,
                                          .pods = workload->size,
                                          .lacks_probe = deploy->times->lacks_probe});
    reconcile(workload);
}

void workload_scale(Workload *workload, int size, const PodTimes *times, int64_t lag)
{
    if (!forget_unstarted_pods(workload) && size == workload->size) {
        /* A "scale" event is named in the story even if it changes nothing. */
        if (lag < 0)
            workload_trace(workload, (TraceEvent){.kind = TRACE_DISRUPTION,
                                                  .cause = CAUSE_SCALING,
                                                  .pods = size,
                                                  .length = NEVER,
                                                  .timeout = NEVER});
        return;
    }
    scaling_choose_replicas(workload, size);
    workload->scale_times = times;
    workload_trace(workload, (TraceEvent){.kind = TRACE_SCALED, .pods = size, .lag = lag});
    reconcile(workload);
}

void workload_init(Workload *workload, Fleet *fleet, const EntrySpec *entry)
{
    const int pods = entry->replicas * entry->pods_per_replica;
    *workload = (Workload){.fleet = fleet,
                           .entry = entry,
                           .pods = g_new(Pod, (size_t)pods),
                           .created = g_new0(int, (size_t)entry->replicas),
                           .is_wanted = g_new(bool, (size_t)entry->replicas),
                           .replacements = g_new0(Replacement, (size_t)entry->replicas),
                           .size = entry->count,
                           .spec = entry->spec};
    timer_init(&workload->reconcile, reconcile, workload, NULL);
    for (int replica = 0; replica < entry->replicas; replica++)
        workload->is_wanted[replica] = replica < entry->count;
    for (int i = 0; i < pods; i++)
        pod_init(&workload->pods[i], workload, &fleet->processes[entry->first_process + i]);
}

void workload_clear(Workload *workload)
{
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        pod->process->watcher = (ProcessWatcher){0};
    }
    g_free(workload->pods);
    g_free(workload->created);
    g_free(workload->is_wanted);
    g_free(workload->replacements);
}
