#include "model/broker/kip848/state.h"

/* Walking every partition at every change would make a large group's rebalance quadratic. */
enum { MOST_PARTITIONS_WALKED = 256 };

PartitionHolder *kip848_holder(const Kip848Group *group, int partition)
{
    const Scenario *scenario = group->group->world->scenario;
    const int number = group->group->number;
    return &group->holders[scenario_group_partition(scenario, number, partition) -
                           scenario->groups[number].first_group_partition];
}

/* Kafka also insists that a partition is released before it is taken (ConsumerGroup.addPartitionEpochs). */
static void hand_over(const Kip848Group *group, const PartitionList *partitions, const Kip848Member *from,
                      const Kip848Member *to)
{
    for (int i = 0; partitions != NULL && i < partitions->count; i++) {
        PartitionHolder *holder = kip848_holder(group, partitions->ids[i]);
        SIM_ASSERT(group->engine, holder->member == from || group->inherited_overlap);
        holder->member = to;
    }
}

void kip848_set_assignment(Kip848Member *member, PartitionList *assigned, PartitionList *revoking, int epoch)
{
    const Kip848Group *group = member->group;
    SIM_ASSERT(group->engine, member->epoch <= epoch && epoch <= group->target_epoch);
    g_autoptr(PartitionList) gained = partition_list_minus(assigned, member->facts.assignment);
    for (int i = 0; i < gained->count; i++)
        kip848_holder(group, gained->ids[i])->since_epoch = epoch;
    hand_over(group, member->facts.assignment, member, NULL);
    hand_over(group, member->revoking, member, NULL);
    hand_over(group, assigned, NULL, member);
    hand_over(group, revoking, NULL, member);
    partition_list_unref(member->facts.assignment);
    partition_list_unref(member->revoking);
    member->facts.assignment = assigned;
    member->revoking = revoking;
    member->previous_epoch = member->epoch;
    member->epoch = epoch;
}

static void check_reconciliation(const Kip848Member *member)
{
    const Kip848Group *group = member->group;
    const Engine *engine = group->engine;
    const bool is_revoking = member->state == MEMBER_UNREVOKED;
    SIM_ASSERT(engine, member->previous_epoch <= member->epoch && member->epoch <= group->target_epoch);
    SIM_ASSERT(engine, is_revoking ? member->epoch < group->target_epoch : member->revoking == NULL);
    if (member->epoch == group->target_epoch) {
        g_autoptr(PartitionList) surplus = partition_list_minus(member->facts.assignment, member->target);
        const int lacking =
            partition_list_count(member->target) - partition_list_count(member->facts.assignment);
        SIM_ASSERT(engine, surplus->count == 0 && (lacking > 0) == (member->state == MEMBER_UNRELEASED));
    }
    SIM_ASSERT(engine, timer_is_set(&member->session) == group_is_loaded(group->group));
    SIM_ASSERT(engine,
               timer_is_set(&member->deadline) || !is_revoking || member->is_classic || member->is_away);
}

static void check_members(const Kip848Group *group, int partitions)
{
    int classic_members = 0;
    int held = 0;
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        const Kip848Member *member = place->data;
        SIM_ASSERT(group->engine,
                   g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(member->facts.id)) == member);
        check_reconciliation(member);
        classic_members += member->is_classic;
        held += partition_list_count(member->facts.assignment) + partition_list_count(member->revoking);
    }
    for (int i = 0; i < partitions; i++)
        held -= group->holders[i].member != NULL;
    SIM_ASSERT(group->engine, classic_members == group->classic_members);
    SIM_ASSERT(group->engine, held == 0 || group->inherited_overlap);
}

void kip848_check(const Kip848Group *group)
{
    const Engine *engine = group->engine;
    const int members = (int)group->members.length;
    const int partitions = group->group->world->scenario->groups[group->group->number].group_partition_count;
    SIM_ASSERT(engine, group->active || members == 0);
    SIM_ASSERT(engine, group->members.length == g_hash_table_size(group->by_id));
    SIM_ASSERT(engine, group->classic_members >= 0 && group->classic_members <= members);
    SIM_ASSERT(engine, group->target_epoch <= group->epoch);
    /* An empty group has nobody whose heartbeat would compute a target. */
    SIM_ASSERT(engine, !group->active || members > 0 || group->target_epoch == group->epoch);
    if (COSTLY_ASSERTIONS && group->active && partitions <= MOST_PARTITIONS_WALKED)
        check_members(group, partitions);
}
