#include "model/broker/classic/sync.h"

#include "model/broker/classic/members.h"
#include "model/broker/classic/rebalance.h"

/* A member that does not sync within the rebalance timeout is removed, even a static one, and even if the
 * group has become stable meanwhile (KAFKA-12890). */
void classic_expire_syncs(void *owner)
{
    ClassicGroup *group = owner;
    SIM_ASSERT(group->engine, group->owed_syncs > 0);
    if (group_defers(group->group, &group->sync_timer))
        return;
    const Micros timeout = classic_rebalance_timeout(group);
    RebalanceTrigger trigger = {.cause = CAUSE_SYNC_TIMED_OUT};
    FOR_EACH_MEMBER(member, group) {
        if (member->owes_sync) {
            trigger.consumer = member->facts.consumer;
            classic_member_remove(member, CAUSE_SYNC_TIMED_OUT, timeout);
        }
    }
    classic_rebalance(group, trigger);
    classic_check(group);
}

/* A member that the leader's roster leaves out gets no partitions. */
static void take_assignments(ClassicGroup *group, const GArray *roster)
{
    FOR_EACH_MEMBER(member, group) {
        g_clear_pointer(&member->facts.assignment, partition_list_unref);
    }
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        ClassicMember *member = g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(entry->id));
        if (member != NULL)
            member->facts.assignment = partition_list_ref(entry->assignment);
    }
}

static void become_stable(ClassicGroup *group)
{
    take_assignments(group, group->unwritten);
    g_clear_pointer(&group->unwritten, g_array_unref);
    classic_set_state(group, GROUP_STABLE);
    classic_store(group);
    FOR_EACH_MEMBER(member, group) {
        group_trace_share(group->group, member->facts.consumer, group->generation, member->facts.assignment);
        if (member->parked_sync != NULL)
            classic_answer_sync(member, g_steal_pointer(&member->parked_sync), ERROR_NONE);
    }
    group_trace(
        group->group,
        &(TraceEvent){.kind = TRACE_STABLE, .consumer = TRACE_NOBODY, .generation = group->generation});
}

void classic_finish_write(void *owner)
{
    ClassicGroup *group = owner;
    SIM_ASSERT(group->engine, group->state == GROUP_COMPLETING && group->unwritten != NULL);
    if (group->write_fails) {
        classic_abandon_syncs(group, ERROR_COORDINATOR_NOT_AVAILABLE);
        classic_rebalance(group, (RebalanceTrigger){.cause = CAUSE_WRITE_FAILED, .consumer = TRACE_NOBODY});
    } else {
        become_stable(group);
    }
    classic_check(group);
}

/* The leader's sync carries the assignment, and starts the write. */
static void park_sync(ClassicMember *member, Exchange *exchange)
{
    ClassicGroup *group = member->group;
    SIM_ASSERT(group->engine, group->state == GROUP_COMPLETING);
    if (member->parked_sync != NULL)
        exchange_reply(member->parked_sync, ERROR_REBALANCE_IN_PROGRESS);
    member->parked_sync = exchange;
    if (group->leader != member || exchange->request.roster == NULL || group->unwritten != NULL)
        return;
    const WritePlan write = group_plan_write(group->group);
    group->unwritten = g_array_ref(exchange->request.roster);
    group->write_fails = write.times_out;
    timer_set(group->engine, &group->write_timer, group->engine->now + write.delay);
}

void classic_sync(ClassicGroup *group, Exchange *exchange)
{
    ClassicMember *member = NULL;
    KafkaError error = classic_find_current_member(group, exchange->request.identity, &member);
    if (error == ERROR_NONE && group->state == GROUP_PREPARING)
        error = ERROR_REBALANCE_IN_PROGRESS;
    if (error != ERROR_NONE) {
        exchange_reply(exchange, error);
        return;
    }
    group->owed_syncs -= member->owes_sync;
    member->owes_sync = false;
    if (group->owed_syncs == 0)
        timer_cancel(group->engine, &group->sync_timer);
    if (group->state == GROUP_STABLE)
        classic_answer_sync(member, exchange, ERROR_NONE);
    else
        park_sync(member, exchange);
}
