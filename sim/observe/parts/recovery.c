#include "observe/parts/recovery.h"

/* A group has settled once it has gone this long without a rebalance. */
#define CALM MINUTE

void recovery_init(Recovery *recovery, RunResult *result, const Ownership *ownership,
                   const Operations *operations, const Causes *causes)
{
    const Lineup *lineup = result->lineup;
    *recovery = (Recovery){result,
                           ownership,
                           operations,
                           causes,
                           g_new0(PartitionRecovery, (size_t)lineup->group_partition_count),
                           g_new(GroupRecovery, (size_t)lineup->group_count)};
    for (int group = 0; group < lineup->group_count; group++)
        recovery->groups[group] = (GroupRecovery){.first = -CALM, .last = -CALM};
}

static void count_holders(Recovery *recovery, const TraceEvent *event)
{
    g_autoptr(PartitionList) partitions = ownership_changed_by(recovery->ownership, event);
    const Lineup *lineup = recovery->result->lineup;
    for (int i = 0; i < partition_list_count(partitions); i++) {
        PartitionRecovery *partition =
            &recovery->group_partitions[lineup_group_partition(lineup, event->group, partitions->ids[i])];
        if (partition->holders == 1)
            partition->since = event->at;
        partition->holders += event->kind == TRACE_ASSIGNED ? 1 : -1;
    }
}

static void note_unrest(Recovery *recovery, const TraceEvent *event, bool rebalancing)
{
    GroupRecovery *group = &recovery->groups[event->group];
    if (!group->rebalancing && event->at - group->last >= CALM)
        group->first = event->at;
    group->last = event->at;
    group->rebalancing = rebalancing;
}

/* A static member's new process takes its place without a rebalance. That is unrest only where members keep
 * replacing each other, or themselves. */
static bool is_plain_restart(const Recovery *recovery, int consumer)
{
    const ConsumerHistory *history = &recovery->causes->consumers[consumer];
    return recovery->operations->of_consumer[consumer] != NO_OPERATION ||
           (history->gone_is_member && history->gone.kind != TRACE_FATAL);
}

void recovery_event(Recovery *recovery, const TraceEvent *event)
{
    const TraceKind kind = event->kind;
    if (kind == TRACE_ASSIGNED || kind == TRACE_REVOKED || kind == TRACE_LOST || kind == TRACE_CRASHED ||
        kind == TRACE_CLOSED)
        count_holders(recovery, event);
    else if (kind == TRACE_REBALANCE_BEGAN || kind == TRACE_GENERATION)
        note_unrest(recovery, event, kind == TRACE_REBALANCE_BEGAN || event->members > 0);
    else if (kind == TRACE_STABLE || kind == TRACE_GROUP_UNLOADED)
        note_unrest(recovery, event, false);
    else if (kind == TRACE_MEMBER_REPLACED && !is_plain_restart(recovery, event->consumer))
        note_unrest(recovery, event, recovery->groups[event->group].rebalancing);
}

/* A group that has no process, as when it is scaled to zero, is not stuck unless records wait for it. */
static void measure_misowned(const Recovery *recovery, int group, int group_partition)
{
    RunResult *result = recovery->result;
    const PartitionRecovery *partition = &recovery->group_partitions[group_partition];
    const PartitionHolders *holders = &recovery->ownership->group_partitions[group_partition];
    if (partition->holders == 1)
        return;
    /* A partition that nobody has ever held has been idle since it was added, if it has been added. */
    const Micros since = holders->last_holder != TRACE_NOBODY ? partition->since : holders->idle_since;
    const Micros length = result->lineup->duration - since;
    const Micros with_members = result->lineup->duration - recovery->ownership->groups[group].up_since;
    run_result_raise(result, METRIC_MISOWNED_END_S, micros_to_seconds(length));
    result->misowned = MAX(result->misowned, MIN(length, MAX(with_members, result->accounts.unheld.worst)));
}

static void measure_unowned(const Recovery *recovery, const Mishaps *mishaps, int group, int group_partition)
{
    RunResult *result = recovery->result;
    const Micros since = recovery->ownership->group_partitions[group_partition].idle_since;
    const Micros end = result->lineup->duration;
    if (end - since > result->unowned.worst)
        result->unowned =
            (Spell){true, since, end, end - since, .cause = mishaps_find_cause(mishaps, group, since)};
}

void recovery_finish(Recovery *recovery, const Mishaps *mishaps)
{
    const Lineup *lineup = recovery->result->lineup;
    for (int group = 0; group < lineup->group_count; group++) {
        const int first = lineup->groups[group].first_group_partition;
        for (int number = first; number < first + lineup->groups[group].group_partition_count; number++) {
            measure_misowned(recovery, group, number);
            measure_unowned(recovery, mishaps, group, number);
        }
        const GroupRecovery *unrest = &recovery->groups[group];
        const Micros last = unrest->rebalancing ? lineup->duration : unrest->last;
        if (lineup->duration - last < CALM)
            run_result_raise(recovery->result, METRIC_UNSETTLED_END_S,
                             micros_to_seconds(last - unrest->first));
    }
    g_free(recovery->group_partitions);
    g_free(recovery->groups);
}
