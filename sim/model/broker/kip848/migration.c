#include "model/broker/kip848/migration.h"

#include "model/broker/classic/classic.h"
#include "model/broker/classic/members.h"
#include "model/broker/classic/rebalance.h"
#include "model/broker/kip848/members.h"

static bool allows(const Kip848Group *group, MigrationPolicy direction)
{
    const int policy = group->spec->settings.migration_policy;
    return policy == MIGRATION_BIDIRECTIONAL || policy == (int)direction;
}

static void adopt(Kip848Group *group, const RosterEntry *entry)
{
    Kip848Member *member = kip848_member_new(group, entry->id, entry->instance_id);
    member->facts.consumer = entry->consumer;
    member->facts.session_timeout = entry->session_timeout;
    member->facts.rebalance_timeout = entry->rebalance_timeout;
    member->facts.subscription = subscription_ref(entry->subscription);
    member->is_classic = true;
    member->target = partition_list_as_set(entry->assignment);
    member->epoch = group->epoch;
    group->classic_members++;
    for (int i = 0; i < member->target->count; i++)
        group->inherited_overlap |= kip848_holder(group, member->target->ids[i])->member != NULL;
    kip848_set_assignment(member, partition_list_ref(member->target), NULL, group->epoch);
    kip848_reset_session(member);
}

/* GroupMetadataManager.convertToConsumerGroup */
KafkaError migration_upgrade(Kip848Group *group)
{
    SIM_ASSERT(group->engine, !group->active && group->members.length == 0);
    ClassicGroup *classic = group->group->classic;
    const int64_t room = group->spec->settings.consumer_max_size - classic->members.length;
    if (classic->members.length > 0 && (!allows(group, MIGRATION_UPGRADE) || room < 0))
        return ERROR_GROUP_ID_NOT_FOUND;
    if (room == 0)
        return ERROR_GROUP_MAX_SIZE_REACHED;
    group_interrupt_skips(group->group);
    g_autoptr(GArray) roster = classic_roster(classic);
    classic_unload(classic, ERROR_REBALANCE_IN_PROGRESS);
    if (group->holders == NULL)
        group->holders =
            g_new0(PartitionHolder,
                   (size_t)group->group->world->scenario->groups[group->group->number].group_partition_count);
    group->active = true;
    group->inherited_overlap = false;
    group->epoch = group->target_epoch = roster->len > 0 ? classic->generation : 0;
    group->next_target_at = group->next_growth_at = 0;
    for (guint i = 0; i < roster->len; i++)
        adopt(group, &g_array_index(roster, RosterEntry, i));
    return ERROR_NONE;
}

/* GroupMetadataManager.convertToClassicGroup */
void migration_downgrade(Kip848Group *group)
{
    ClassicGroup *classic = group->group->classic;
    SIM_ASSERT(group->engine, group->active && group->classic_members == (int)group->members.length);
    SIM_ASSERT(group->engine, classic->state == GROUP_EMPTY && classic->pending.length == 0);
    SIM_ASSERT(group->engine, group->group->skipping_committers.length == 0);
    classic->generation = group->members.length > 0 ? group->epoch : 0;
    classic->state = group->members.length > 0 ? GROUP_STABLE : GROUP_EMPTY;
    while (group->members.head != NULL) {
        Kip848Member *member = group->members.head->data;
        classic_member_restore(classic, &member->facts, member->facts.subscription);
        kip848_member_free(member);
    }
    group->active = false;
    if (classic->state == GROUP_STABLE)
        classic->assignor = classic_vote(classic);
    classic_store(classic);
    classic_check(classic);
}

bool migration_downgrade_if_due(Kip848Group *group, const RebalanceTrigger *rebalance)
{
    if (group->classic_members == 0 || group->classic_members < (int)group->members.length ||
        !allows(group, MIGRATION_DOWNGRADE) || group->classic_members > group->spec->settings.group_max_size)
        return false;
    migration_downgrade(group);
    if (rebalance != NULL)
        classic_rebalance(group->group->classic, *rebalance);
    return true;
}
