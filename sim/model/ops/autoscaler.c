#include "model/ops/autoscaler.h"

#include "model/app/app.h"
#include "model/broker/offsets.h"
#include "model/fast_forward/ages.h"
#include "model/ops/reconcile.h"

#include <math.h>

/* What one trigger finds, and what the HPA makes of it. */
typedef struct LagReading {
    int64_t lag;
    int partitions;
    int lagging_partitions;
    double asked; /* the pods that the lag stands for, before any cap or tolerance */
    int cap;
    int recommended;
    TraceCause held_by; /* why the recommended size is not the one asked for */
    bool is_active;
} LagReading;

static World *autoscaler_world(const Autoscaler *autoscaler)
{
    return autoscaler->workload->fleet->world;
}

/* For a partition without a commit KEDA goes by its own offsetResetPolicy, and not by the consumer's
 * auto.offset.reset. Under `latest` it counts 1, which keeps a pod running. */
static int64_t lag_of_partition(const LagTrigger *trigger, int64_t committed, int64_t end)
{
    if (committed != NO_OFFSET)
        return end - committed;
    return trigger->ignores_uncommitted ? 0 : trigger->resets_to_earliest ? end : 1;
}

/* The commits of consumers that skip show their mean lag, and a reading must meet its swings too. */
static double draw_lag_swing(const Workload *workload, const TopicSet *topics)
{
    const EntrySpec *entry = workload->entry;
    double swing = 0;
    for (int i = 0; i < entry->replicas * entry->pods_per_replica; i++) {
        FOR_EACH_THREAD(app, &workload->fleet->processes[entry->first_process + i]) {
            swing += ages_draw_lag_swing(&app->forward, topics);
        }
    }
    return swing;
}

static LagReading read_lag(const Workload *workload, const LagTrigger *trigger, const Group *group)
{
    const World *world = workload->fleet->world;
    const Scenario *scenario = world->scenario;
    const TopicSet *topics = trigger->topics.count > 0 ? &trigger->topics : &workload->spec->topics;
    LagReading reading = {0};
    for (int i = 0; i < topics->count; i++) {
        const TopicSpec *topic = &scenario->topics[topics->topics[i]];
        const bool is_read = topic_set_has(&scenario->groups[group->number].topics, topics->topics[i]);
        const int partitions = traffic_partitions_at(&topic->traffic, world_now(world));
        for (int partition = topic->first_partition; partition < topic->first_partition + partitions;
             partition++) {
            const int64_t committed = is_read ? offsets_committed(group, partition) : NO_OFFSET;
            const int64_t lag = lag_of_partition(trigger, committed,
                                                 arrivals_count(&world->logs[partition], world_now(world)));
            reading.lag += lag;
            reading.lagging_partitions += lag > 0;
        }
        reading.partitions += partitions;
    }
    const int64_t swing = llround(draw_lag_swing(workload, topics));
    if (swing != 0)
        reading.lag = MAX(reading.lag + swing, reading.lagging_partitions);
    return reading;
}

static int least_divisor_from(int number, double least)
{
    int divisor = (int)CLAMP(ceil(least), 1, number);
    while (number % divisor != 0)
        divisor++;
    return divisor;
}

/* KEDA caps the lag that it reports, so that no pod is left without a partition. It divides in whole numbers
 * to see whether it must, so a lag just over the cap gets through and asks for one pod more (getTotalLag).
 * With a target for each pod, the HPA within its tolerance recommends the pods that exist, a deploy's surge
 * included (GetExternalPerPodMetricReplicas). With a target for the whole lag it multiplies the Ready pods by
 * the lag's ratio to that target, and within its tolerance keeps the size (getUsageRatioReplicaCount). */
static void recommend(const Autoscaler *autoscaler, const LagTrigger *trigger, LagReading *reading)
{
    const Workload *workload = autoscaler->workload;
    const int pods = trigger->targets_total ? workload->size : workload_live_pods(workload);
    const int factor = trigger->targets_total ? workload_ready_pods(workload) : 1;
    const double thresholds = (double)reading->lag / (double)trigger->lag_threshold;
    reading->asked = thresholds * factor;
    reading->cap = trigger->limits_to_lagging ? reading->lagging_partitions : reading->partitions;
    const bool is_capped = (!trigger->allow_idle || trigger->divides_evenly) &&
                           reading->lag / trigger->lag_threshold > reading->cap;
    const double reported = is_capped                 ? reading->cap
                            : trigger->divides_evenly ? least_divisor_from(reading->partitions, thresholds)
                                                      : thresholds;
    const double ratio = trigger->targets_total ? reported : reported / MAX(pods, 1);
    const bool is_tolerated = pods > 0 && fabs(1 - ratio) <= autoscaler->spec->tolerance;
    reading->recommended = is_tolerated ? pods : (int)fmin(ceil(reported * factor), INT32_MAX);
    if (reading->recommended == ceil(reading->asked))
        reading->held_by = CAUSE_NONE;
    else if (is_capped)
        reading->held_by =
            reading->recommended == reading->cap ? CAUSE_PARTITION_CAP : CAUSE_NEAR_PARTITION_CAP;
    else
        reading->held_by =
            reading->recommended == ceil(reported * factor) ? CAUSE_EVEN_DISTRIBUTION : CAUSE_TOLERANCE;
}

/* Sets `deciding` to the reading of the trigger that recommends the most pods, marked active if any
 * trigger is. It returns false while the group has no coordinator to ask. */
static bool read_triggers(const Autoscaler *autoscaler, LagReading *deciding)
{
    const Workload *workload = autoscaler->workload;
    const Cluster *cluster = workload->fleet->cluster;
    Group *group = &cluster->groups[scenario_group_of(autoscaler_world(autoscaler)->scenario, workload->spec,
                                                      workload->entry->first_consumer)];
    if (!group_is_loaded(group))
        return false;
    offsets_settle(group);
    bool is_active = false;
    for (int i = 0; i < autoscaler->spec->trigger_count; i++) {
        const LagTrigger *trigger = &autoscaler->spec->triggers[i];
        LagReading reading = read_lag(workload, trigger, group);
        recommend(autoscaler, trigger, &reading);
        is_active |= reading.lag > trigger->activation_lag;
        if (i == 0 || reading.recommended > deciding->recommended)
            *deciding = reading;
    }
    deciding->is_active = is_active;
    return true;
}

static void report_hold(Autoscaler *autoscaler, TraceCause cause, const LagReading *reading)
{
    const int size = autoscaler->workload->size;
    if (cause == autoscaler->held_by && (cause == CAUSE_NONE || size == autoscaler->held_size))
        return;
    autoscaler->held_by = cause;
    autoscaler->held_size = size;
    workload_trace(autoscaler->workload, (TraceEvent){.kind = TRACE_AUTOSCALER_HELD,
                                                      .cause = cause,
                                                      .pods = size,
                                                      .lag = cause != CAUSE_LAG_UNKNOWN ? reading->lag : -1,
                                                      .wanted_pods = reading->asked,
                                                      .partition_cap = reading->cap});
}

/* The HPA leaves a workload without pods to KEDA. */
static void sync_size(void *owner)
{
    Autoscaler *autoscaler = owner;
    Workload *workload = autoscaler->workload;
    const Micros now = world_now(autoscaler_world(autoscaler));
    LagReading reading = {0};
    timer_set(autoscaler_world(autoscaler)->engine, &autoscaler->sync, now + autoscaler->spec->period);
    if (workload->size == 0)
        return;
    const bool is_known = read_triggers(autoscaler, &reading);
    HpaDecision decision = hpa_enforce_bounds(&autoscaler->hpa, now, workload->size);
    if (decision.held_by == CAUSE_NONE && is_known)
        decision = hpa_decide(&autoscaler->hpa, now, workload->size, reading.recommended);
    else if (decision.held_by == CAUSE_NONE)
        decision.held_by = CAUSE_LAG_UNKNOWN;
    workload_scale(workload, MIN(decision.size, workload->entry->replicas), &autoscaler->spec->times,
                   reading.lag);
    report_hold(autoscaler, decision.held_by != CAUSE_NONE ? decision.held_by : reading.held_by, &reading);
}

/* KEDA takes the workload from no pods to some when a trigger is active, and back once none has been for
 * the cooldown. */
static void poll_activity(void *owner)
{
    Autoscaler *autoscaler = owner;
    Workload *workload = autoscaler->workload;
    const AutoscaleSpec *spec = autoscaler->spec;
    const Micros now = world_now(autoscaler_world(autoscaler));
    LagReading reading = {0};
    timer_set(autoscaler_world(autoscaler)->engine, &autoscaler->poll, now + spec->polling);
    if (!spec->idles_at_zero && workload->size > 0)
        return;
    if (!read_triggers(autoscaler, &reading))
        return;
    const bool is_needed = reading.is_active || !spec->idles_at_zero;
    if (is_needed)
        autoscaler->last_active = now;
    if (is_needed && workload->size == 0) {
        workload_scale(workload, MAX(spec->min, 1), &spec->times, reading.lag);
        report_hold(autoscaler, CAUSE_NONE, &reading);
    } else if (!is_needed && (workload->size == 0 || now - autoscaler->last_active >= spec->cooldown)) {
        workload_scale(workload, 0, &spec->times, reading.lag);
        report_hold(autoscaler, reading.lag > 0 ? CAUSE_NOT_ACTIVATED : CAUSE_NONE, &reading);
    }
}

void autoscaler_init(Autoscaler *autoscaler, Workload *workload)
{
    const EntrySpec *entry = workload->entry;
    *autoscaler = (Autoscaler){.workload = workload, .spec = entry->autoscale, .last_active = entry->start};
    if (entry->autoscale == NULL)
        return;
    hpa_init(&autoscaler->hpa, entry->autoscale, entry->start, entry->count);
    timer_init(&autoscaler->sync, sync_size, autoscaler, NULL);
    timer_init(&autoscaler->poll, poll_activity, autoscaler, NULL);
    timer_set(autoscaler_world(autoscaler)->engine, &autoscaler->sync,
              entry->start + entry->autoscale->period);
    timer_set(autoscaler_world(autoscaler)->engine, &autoscaler->poll,
              entry->start + entry->autoscale->polling);
}

void autoscaler_clear(Autoscaler *autoscaler)
{
    hpa_clear(&autoscaler->hpa);
}
