#include "model/broker/classic/rebalance.h"

#include "model/broker/classic/members.h"

Micros classic_rebalance_timeout(const ClassicGroup *group)
{
    Micros longest = 0;
    FOR_EACH_MEMBER(member, group) {
        longest = MAX(longest, member->facts.rebalance_timeout);
    }
    return longest;
}

void classic_abandon_syncs(ClassicGroup *group, KafkaError error)
{
    timer_cancel(group->engine, &group->sync_timer);
    timer_cancel(group->engine, &group->write_timer);
    g_clear_pointer(&group->unwritten, g_array_unref);
    group->owed_syncs = 0;
    FOR_EACH_MEMBER(member, group) {
        member->owes_sync = false;
        if (member->parked_sync != NULL)
            classic_answer_sync(member, g_steal_pointer(&member->parked_sync), error);
    }
}

static void await_syncs(ClassicGroup *group)
{
    FOR_EACH_MEMBER(member, group) {
        member->owes_sync = true;
    }
    group->owed_syncs = (int)group->members.length;
    if (group->spec->behaviour.expires_sync)
        timer_set(group->engine, &group->sync_timer, group->engine->now + classic_rebalance_timeout(group));
}

/* Removes the dynamic members that have not joined; a static one stays until its session ends (KIP-345).
 * It returns the consumer of the last member that was absent, for the trace. */
static int remove_absent_members(ClassicGroup *group)
{
    const Micros timeout = classic_rebalance_timeout(group);
    int absent = TRACE_NOBODY;
    FOR_EACH_MEMBER(member, group) {
        if (member->parked_join != NULL)
            continue;
        absent = member->facts.consumer;
        if (member->facts.instance_id == NULL)
            classic_member_remove(member, CAUSE_JOIN_TIMED_OUT, timeout);
    }
    return absent;
}

/* GroupMetadata.initNextGeneration */
static void begin_generation(ClassicGroup *group, RebalanceTrigger trigger)
{
    const bool empty = group->members.length == 0;
    group_interrupt_skips(group->group);
    group->generation = empty && !group->spec->behaviour.keeps_empty_groups ? 0 : group->generation + 1;
    classic_set_state(group, empty ? GROUP_EMPTY : GROUP_COMPLETING);
    SIM_ASSERT(group->engine, empty || (group->leader != NULL && group->leader->parked_join != NULL));
    if (!empty)
        group->assignor = classic_vote(group);
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GENERATION,
                                            .consumer = trigger.consumer,
                                            .cause = trigger.cause,
                                            .generation = group->generation,
                                            .members = (int)group->members.length,
                                            .assignor = group->assignor,
                                            .leader = empty ? TRACE_NOBODY : group->leader->facts.consumer});
    if (empty) {
        classic_store(group);
        return;
    }
    FOR_EACH_MEMBER(member, group) {
        Exchange *exchange = classic_member_unpark_join(member);
        if (exchange != NULL) {
            classic_fill_join_reply(member, exchange, group->leader == member);
            exchange_reply(exchange, ERROR_NONE);
        }
        member->is_new = false;
        classic_reset_session(member);
    }
    await_syncs(group);
}

/* GroupCoordinator.onCompleteJoin */
static void end_join_phase(ClassicGroup *group, RebalanceTrigger trigger)
{
    SIM_ASSERT(group->engine, group->state == GROUP_PREPARING);
    race_watch_deadline_met(group->group->world->races, RACE_REBALANCE_TIMEOUT, &group->join_timer);
    timer_cancel(group->engine, &group->join_timer);
    group->in_initial_delay = false;
    if (group->parked_joins < (int)group->members.length)
        trigger.consumer = remove_absent_members(group);
    /* Only absent static members are left. None of them can lead, so the phase goes on. */
    if (group->members.length > 0 && group->parked_joins == 0) {
        timer_set(group->engine, &group->join_timer, group->engine->now + classic_rebalance_timeout(group));
        return;
    }
    if (group->leader != NULL && group->leader->parked_join == NULL)
        group->leader = classic_choose_leader(group, true);
    begin_generation(group, trigger);
}

/* The initial delay grows by whole windows while members keep coming (InitialDelayedJoin). */
static void extend_initial_delay(ClassicGroup *group)
{
    const Micros window = MIN(group->spec->settings.initial_rebalance_delay, group->delay_budget);
    group->grew_in_window = false;
    group->delay_budget = MAX(group->delay_budget - group->delay_window, 0);
    group->delay_window = window;
    timer_set(group->engine, &group->join_timer, group->engine->now + window);
}

void classic_join_timer_fired(void *owner)
{
    ClassicGroup *group = owner;
    if (group_defers(group->group, &group->join_timer))
        return;
    if (group->in_initial_delay)
        race_watch_initial_delay(group->group->world->races, group->group->number);
    const TraceCause cause = group->in_initial_delay ? CAUSE_INITIAL_DELAY : CAUSE_JOIN_TIMED_OUT;
    if (group->in_initial_delay && group->grew_in_window && group->delay_budget > 0)
        extend_initial_delay(group);
    else
        end_join_phase(group, (RebalanceTrigger){.cause = cause, .consumer = TRACE_NOBODY});
    classic_check(group);
}

/* GroupCoordinator.prepareRebalance */
static void begin_join_phase(ClassicGroup *group, RebalanceTrigger trigger)
{
    const Micros timeout = classic_rebalance_timeout(group);
    group_interrupt_skips(group->group);
    classic_abandon_syncs(group, ERROR_REBALANCE_IN_PROGRESS);
    group->in_initial_delay = group->state == GROUP_EMPTY;
    group->grew_in_window = false;
    group->delay_window = group->spec->settings.initial_rebalance_delay;
    group->delay_budget = MAX(timeout - group->delay_window, 0);
    classic_set_state(group, GROUP_PREPARING);
    group_trace_rebalance(group->group, trigger);
    timer_set(group->engine, &group->join_timer,
              group->engine->now + (group->in_initial_delay ? group->delay_window : timeout));
}

void classic_rebalance(ClassicGroup *group, RebalanceTrigger trigger)
{
    if (group->state != GROUP_PREPARING)
        begin_join_phase(group, trigger);
    if (!group->in_initial_delay && group->parked_joins == (int)group->members.length &&
        group->pending.length == 0)
        end_join_phase(group, trigger);
}
