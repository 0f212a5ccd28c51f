#include "model/ops/rollout.h"

#include "model/ops/pod.h"
#include "model/ops/scaling.h"

#include <math.h>

/* The pods of some replicas, leaving out those replicas that are not wanted. A terminating pod is not
 * live, and counts against no limit of a rolling update. */
typedef struct PodCounts {
    int live;
    int available;
    int fresh; /* live, and of the present revision */
    int fresh_available;
    int outdated; /* of an older revision, terminating ones included */
} PodCounts;

static PodCounts count_pods(const Workload *workload, int from_replica, int to_replica)
{
    PodCounts counts = {0};
    FOR_EACH_POD(pod, workload, from_replica, to_replica) {
        if (!pod_is_wanted(pod))
            continue;
        counts.live += pod_is_live(pod);
        counts.available += pod_is_available(pod);
        counts.fresh += pod_is_live(pod) && !pod_is_outdated(pod);
        counts.fresh_available += pod_is_available(pod) && !pod_is_outdated(pod);
        counts.outdated += pod_is_outdated(pod);
    }
    return counts;
}

static bool fill(Workload *workload, int replica)
{
    return pod_fill_replica(workload, replica, workload->deploy->times, CAUSE_DEPLOY);
}

static void retire(Pod *pod)
{
    pod_delete(pod, pod->workload->deploy->times, CAUSE_DEPLOY);
}

/* Creates up to `most` pods, first for replicas that have lost theirs, and returns how many. */
static int add_pods(Workload *workload, int most)
{
    int added = 0;
    for (int live = 0; live <= 1; live++)
        for (int replica = 0; replica < workload->entry->replicas && added < most; replica++)
            added += count_pods(workload, replica, replica + 1).live == live && fill(workload, replica);
    return added;
}

/* Deletes up to `most` outdated pods that are available, or that are not, and returns how many. Those
 * whose successors are furthest along go first. */
static int retire_pods(Workload *workload, int most, bool available)
{
    int retired = 0;
    for (int progress = 2; progress >= 0; progress--) {
        FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
            if (retired >= most || !pod_is_live(pod) || !pod_is_outdated(pod) ||
                pod_is_available(pod) != available)
                continue;
            const PodCounts successor =
                count_pods(workload, pod->process->spec->replica, pod->process->spec->replica + 1);
            if (successor.fresh + successor.fresh_available == progress) {
                retire(pod);
                retired++;
            }
        }
    }
    return retired;
}

static int pods_of_share(PodShare share, int size, bool round_up)
{
    return share.is_percent ? (share.amount * size + (round_up ? 99 : 0)) / 100 : share.amount;
}

/* The pods that a rolling deploy is making for: those of its present step, or at last only new ones. */
typedef struct RollGoal {
    int fresh;
    int old;
    int surge;
} RollGoal;

/* Argo comes as close to a canary's weight as whole pods can, with one pod over the size if it may surge, and
 * leaves neither set empty (approximateWeightedCanaryStableReplicaCounts). */
static RollGoal split_by_weight(PodShare weight, int size, int surge)
{
    RollGoal best = weight.amount < 50 ? (RollGoal){0, size, surge} : (RollGoal){size, 0, surge};
    if (weight.amount == 0 || weight.amount == 100)
        return best;
    double least_miss = INFINITY;
    for (int total = size; total <= size + MIN(surge, 1); total++) {
        for (int fresh = pods_of_share(weight, size, true);
             fresh >= MAX(pods_of_share(weight, size, false), 1); fresh--) {
            const double miss = fabs(100.0 * fresh - weight.amount * total) / total;
            if (fresh < total && miss < least_miss) {
                best = (RollGoal){fresh, total - fresh, surge};
                least_miss = miss;
            }
        }
    }
    return best;
}

static RollGoal goal_of(const Workload *workload)
{
    const Rollout *rollout = &workload->deploy->rollout;
    const int size = workload->size;
    const int surge = pods_of_share(rollout->surge, size, true);
    if (workload->step == rollout->step_count)
        return (RollGoal){size, 0, surge};
    const RolloutStep *step = &rollout->steps[workload->step];
    const int fresh = MIN(pods_of_share(step->new_pods, size, true), size);
    if (step->keeps_old)
        return (RollGoal){fresh, size, size};
    return step->new_pods.is_percent ? split_by_weight(step->new_pods, size, surge)
                                     : (RollGoal){fresh, size - fresh, surge};
}

static void report_turn(const Workload *workload, TraceCause cause, int pods, Micros length)
{
    workload_trace(
        workload,
        (TraceEvent){
            .kind = TRACE_DISRUPTION, .cause = cause, .pods = pods, .length = length, .timeout = NEVER});
}

/* A step's pause begins once its pods are there, and runs out whatever happens to them afterwards. */
static bool pass_step(Workload *workload, bool is_reached)
{
    const Rollout *rollout = &workload->deploy->rollout;
    Engine *engine = workload->fleet->world->engine;
    if (workload->step == rollout->step_count || (workload->step_ends == NEVER && !is_reached))
        return false;
    if (workload->step_ends == NEVER) {
        const Micros pause = rollout->steps[workload->step].pause;
        workload->step_ends = engine->now + pause;
        if (pause > 0)
            report_turn(workload, CAUSE_CANARY, count_pods(workload, 0, workload->entry->replicas).fresh,
                        pause);
    }
    if (engine->now < workload->step_ends) {
        timer_set_by(engine, &workload->reconcile, workload->step_ends);
        return false;
    }
    workload->step++;
    workload->step_ends = NEVER;
    /* An aborted rollout scales the stable set up again, and the canaries down, within the same limits. */
    if (workload->step == rollout->step_count && rollout->rolls_back) {
        workload->revision = workload->stable_revision;
        workload->spec = workload->stable_spec;
        report_turn(workload, CAUSE_ROLLBACK, workload->size, NEVER);
    }
    return true;
}

/* Argo gives up the canaries of a deploy that this one has taken over from. Only those that run beside an
 * older pod go here, which leaves every replica room for a new one. */
static void retire_former_canaries(Workload *workload)
{
    for (int replica = 0; replica < workload->entry->replicas; replica++) {
        const PodCounts counts = count_pods(workload, replica, replica + 1);
        Pod *youngest = NULL;
        FOR_EACH_POD(pod, workload, replica, replica + 1) {
            if (youngest == NULL || pod->created_at >= youngest->created_at)
                youngest = pod;
        }
        if (counts.live - counts.fresh > 1)
            retire(youngest);
    }
}

/* A Deployment's RollingUpdate. It creates no pod beyond `surge` over the size, and deletes no available
 * pod beyond `unavailable` under it. Old pods that are down may go only as far as new ones that are not
 * yet up leave room (reconcileOldReplicaSets). */
static bool roll(Workload *workload)
{
    const RollGoal goal = goal_of(workload);
    const int size = workload->size;
    const int unavailable =
        MAX(pods_of_share(workload->deploy->rollout.unavailable, size, false), goal.surge == 0 ? 1 : 0);
    const int least_available = MAX(size - unavailable, 0);
    const PodCounts counts = count_pods(workload, 0, workload->entry->replicas);
    const int old = counts.live - counts.fresh;
    const Engine *engine = workload->fleet->world->engine;
    /* Pods that a change of size adds are new ones, even beyond the step's share. */
    const int missing = MAX(goal.fresh, size - old) - counts.fresh;
    if (add_pods(workload, MIN(size + goal.surge - counts.live, missing)) > 0) {
        SIM_ASSERT(engine, count_pods(workload, 0, workload->entry->replicas).live <= size + goal.surge);
        return true;
    }
    const int spare = counts.live - least_available - (counts.fresh - counts.fresh_available);
    const int down = retire_pods(workload, MIN(spare, old - goal.old), false);
    const int up =
        retire_pods(workload, MIN(counts.available - least_available, old - down - goal.old), true);
    SIM_ASSERT(engine,
               up == 0 || count_pods(workload, 0, workload->entry->replicas).available >= least_available);
    return down + up > 0 || pass_step(workload, counts.fresh_available >= goal.fresh && old <= goal.old);
}

/* A StatefulSet replaces its pods from the highest number down, and each waits until the one before is
 * back and available. Under OrderedReady it waits for every other pod as well. */
static bool replace_in_turn(Workload *workload)
{
    bool acted = false;
    if (workload->entry->scales_in_order &&
        !scaling_advance_in_order(workload, workload->deploy->times, CAUSE_DEPLOY))
        return false;
    for (int replica = 0; replica < workload->size; replica++)
        acted |= fill(workload, replica);
    for (int replica = workload->size - 1; replica >= 0; replica--) {
        FOR_EACH_POD(pod, workload, replica, replica + 1) {
            if (pod_is_live(pod) && pod_is_outdated(pod)) {
                retire(pod);
                return true;
            }
        }
        if (count_pods(workload, replica, replica + 1).fresh_available == 0)
            break;
    }
    return acted;
}

/* A Deployment's Recreate starts no new pod until every old one has gone. */
static bool recreate(Workload *workload)
{
    bool has_old_pods = false;
    FOR_EACH_POD(pod, workload, 0, workload->entry->replicas) {
        if (pod_is_live(pod) && pod_is_outdated(pod))
            retire(pod);
        has_old_pods |= pod_is_outdated(pod);
    }
    if (!has_old_pods)
        add_pods(workload, workload->size);
    return false;
}

bool rollout_advance(Workload *workload)
{
    /* A step returns true if it changed something that may allow another step at once. */
    static bool (*const steps[])(Workload *) = {
        [STRATEGY_ROLLING] = roll, [STRATEGY_STATEFULSET] = replace_in_turn, [STRATEGY_RECREATE] = recreate};
    if (workload->deploy->rollout.step_count > 0)
        retire_former_canaries(workload);
    while (steps[workload->deploy->rollout.strategy](workload)) {
    }
    const PodCounts counts = count_pods(workload, 0, workload->entry->replicas);
    return counts.outdated == 0 && counts.fresh_available == workload->size;
}
