#include "model/broker/group.h"

#include "model/broker/resting.h"
#include "scenario/in_force.h"

/* All deadlines of a group share a key, since one thread of the broker serves them. */
void group_timer_init(const Group *group, Timer *timer, TimerFunction fire, void *owner)
{
    timer_init(timer, fire, owner, NULL);
    if (group->cluster->spec->has_jitter)
        timer_make_noisy(timer, group->key);
}

void group_trace(const Group *group, TraceEvent *event)
{
    event->group = group->number;
    world_trace(group->world, event);
}

void group_trace_rebalance(const Group *group, RebalanceTrigger trigger)
{
    group_trace(group, &(TraceEvent){.kind = TRACE_REBALANCE_BEGAN,
                                     .consumer = trigger.consumer,
                                     .cause = trigger.cause,
                                     .reason = trigger.reason});
}

void group_trace_share(const Group *group, int consumer, int generation, const PartitionList *partitions)
{
    group_trace(group, &(TraceEvent){.kind = TRACE_SHARE,
                                     .consumer = consumer,
                                     .generation = generation,
                                     .partitions = partitions});
}

void group_interrupt_skips(Group *group)
{
    network_cut_writes(&group->cluster->network, group->number);
    resting_wake_all(group);
    while (group->skipping_committers.head != NULL) {
        const SkippingCommitter *committer = group->skipping_committers.head->data;
        const guint before = group->skipping_committers.length;
        committer->interrupt(committer->context);
        SIM_ASSERT(group->world->engine, group->skipping_committers.length < before);
    }
}

void group_note_removal(Group *group, int consumer, TraceCause cause, Micros timeout)
{
    group_interrupt_skips(group);
    group_trace(group,
                &(TraceEvent){
                    .kind = TRACE_MEMBER_REMOVED, .consumer = consumer, .cause = cause, .timeout = timeout});
}

void group_note_replacement(Group *group, int consumer)
{
    group_interrupt_skips(group);
    group_trace(group, &(TraceEvent){.kind = TRACE_MEMBER_REPLACED, .consumer = consumer});
}

bool group_allows_session(const Group *group, Micros session_timeout)
{
    const BrokerSettings *settings = &group->cluster->spec->settings;
    return settings->min_session_timeout <= session_timeout &&
           session_timeout <= settings->max_session_timeout;
}

int group_coordinator(const Group *group)
{
    const Cluster *cluster = group->cluster;
    return leadership_leader(cluster->leadership, group->offsets_partition,
                             cluster->spec->settings.offsets_replicas);
}

WritePlan group_plan_write(const Group *group)
{
    const BrokerSettings *settings = &group->cluster->spec->settings;
    const ReplicationStall stall =
        cluster_stall(group->cluster, group->offsets_partition, settings->offsets_replicas);
    Micros delay = scenario_commit_write(group->world->scenario);
    if (stall.since != NEVER)
        delay += stall.until - world_now(group->world);
    return (WritePlan){MIN(delay, settings->offsets_commit_timeout),
                       delay > settings->offsets_commit_timeout};
}
