/* How long, at the end of a run, a group has been out of order: rebalancing, or with partitions that have no
 * owner or several. */
#include "observe/internal.h"

/* A group has settled once it has gone this long without a rebalance. */
#define CALM MINUTE

struct GroupPartitionRecovery {
    int holders;  /* running, whether paused or not */
    Micros since; /* when it last had exactly one */
};

struct GroupRecovery {
    bool rebalancing;
    Micros first; /* the start of the latest series of rebalances with no calm between them */
    Micros last;
};

void recovery_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    observer->recovery = (Recovery){g_new0(GroupPartitionRecovery, (size_t)scenario->group_partition_count),
                                    g_new(GroupRecovery, (size_t)scenario->group_count)};
    for (int group = 0; group < scenario->group_count; group++)
        observer->recovery.groups[group] = (GroupRecovery){.first = -CALM, .last = -CALM};
}

static void count_holders(Observer *observer, const TraceEvent *event, const PartitionList *partitions,
                          int change)
{
    for (int i = 0; i < partition_list_count(partitions); i++) {
        GroupPartitionRecovery *group_partition =
            &observer->recovery.group_partitions[scenario_group_partition(observer->scenario, event->group,
                                                                          partitions->ids[i])];
        if (group_partition->holders == 1)
            group_partition->since = event->at;
        group_partition->holders += change;
    }
}

static void note_unrest(Observer *observer, const TraceEvent *event, bool rebalancing)
{
    GroupRecovery *group = &observer->recovery.groups[event->group];
    if (!group->rebalancing && event->at - group->last >= CALM)
        group->first = event->at;
    group->last = event->at;
    group->rebalancing = rebalancing;
}

/* A static member's new process takes its place without a rebalance. That is unrest only where members keep
 * replacing each other, or themselves. */
static bool is_restart(const ConsumerView *view)
{
    return view->operation != NO_OPERATION || (view->gone_is_member && view->gone.kind != TRACE_FATAL);
}

void recovery_event(Observer *observer, const TraceEvent *event)
{
    const TraceKind kind = event->kind;
    if (kind == TRACE_ASSIGNED || kind == TRACE_REVOKED || kind == TRACE_LOST)
        count_holders(observer, event, event->partitions, kind == TRACE_ASSIGNED ? +1 : -1);
    else if (kind == TRACE_CRASHED || kind == TRACE_CLOSED)
        count_holders(observer, event, observer->consumers[event->consumer].held, -1);
    else if (kind == TRACE_REBALANCE_BEGAN || kind == TRACE_GENERATION)
        note_unrest(observer, event, kind == TRACE_REBALANCE_BEGAN || event->count > 0);
    else if (kind == TRACE_STABLE || kind == TRACE_GROUP_UNLOADED)
        note_unrest(observer, event, false);
    else if (kind == TRACE_MEMBER_REPLACED && !is_restart(&observer->consumers[event->consumer]))
        note_unrest(observer, event, observer->recovery.groups[event->group].rebalancing);
}

static Micros created_at(const Scenario *scenario, int partition)
{
    const TopicSpec *topic = scenario_topic_of(scenario, partition);
    const TopicSize *size = topic->traffic.sizes;
    while (size->partitions <= partition - topic->first_partition)
        size++;
    return size->from;
}

/* A group that has no process, as when it is scaled to zero, is not stuck unless records wait for it. */
static void measure_misowned(Observer *observer, int group)
{
    const Scenario *scenario = observer->scenario;
    const GroupSpec *spec = &scenario->groups[group];
    Waiting *waiting = &observer->result->waiting;
    for (int number = spec->first_group_partition;
         number < spec->first_group_partition + spec->group_partition_count; number++) {
        const GroupPartitionRecovery *group_partition = &observer->recovery.group_partitions[number];
        if (group_partition->holders == 1)
            continue;
        const Micros since =
            MAX(group_partition->since, created_at(scenario, observer->partition_of_group_partition[number]));
        const Micros length = scenario->duration - since;
        const Micros with_members = scenario->duration - spells_group_up_since(observer, group);
        observer_raise(observer, METRIC_MISOWNED_END_S, micros_to_seconds(length));
        waiting->misowned = MAX(waiting->misowned, MIN(length, MAX(with_members, waiting->unheld)));
    }
}

void recovery_finish(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    const Micros end = scenario->duration;
    for (int group = 0; group < scenario->group_count; group++)
        measure_misowned(observer, group);
    for (int number = 0; number < scenario->group_count; number++) {
        const GroupRecovery *group = &observer->recovery.groups[number];
        const Micros last = group->rebalancing ? end : group->last;
        if (end - last < CALM)
            observer_raise(observer, METRIC_UNSETTLED_END_S, micros_to_seconds(last - group->first));
    }
    g_free(observer->recovery.group_partitions);
    g_free(observer->recovery.groups);
}
