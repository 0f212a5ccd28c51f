/* The join phase: how it starts, what it waits for, and how it ends. */
#include "model/broker/group.h"

Micros classic_rebalance_timeout(const ClassicGroup *group)
{
    Micros longest = 0;
    FOR_EACH_MEMBER(member, group) {
        longest = MAX(longest, member->facts.rebalance_timeout);
    }
    return longest;
}

/* Fills in the reply; the caller sends it. */
void classic_answer_join(ClassicMember *member, Exchange *exchange, bool as_leader)
{
    const ClassicGroup *group = member->group;
    exchange->reply.member_id = member->facts.id;
    exchange->reply.generation = group->generation;
    exchange->reply.assignor = group->assignor;
    exchange->reply.roster = as_leader ? classic_roster(group) : NULL;
}

/* Static members outlast the deadline. Returns one of those that were removed. */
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

static void begin_generation(ClassicGroup *group, Trigger trigger)
{
    const bool empty = group->members.length == 0;
    group->generation = empty && !group->spec->behaviour.keeps_empty_groups ? 0 : group->generation + 1;
    group->state = empty ? GROUP_EMPTY : GROUP_COMPLETING;
    SIM_ASSERT(group->engine, empty || group->leader != NULL);
    if (!empty)
        group->assignor = classic_vote(group);
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GENERATION,
                                            .consumer = trigger.consumer,
                                            .cause = trigger.cause,
                                            .generation = group->generation,
                                            .count = group->members.length,
                                            .assignor = group->assignor,
                                            .leader = empty ? TRACE_NOBODY : group->leader->facts.consumer});
    if (empty) {
        classic_store(group);
        return;
    }
    FOR_EACH_MEMBER(member, group) {
        Exchange *exchange = classic_member_unpark_join(member);
        if (exchange != NULL) {
            classic_answer_join(member, exchange, group->leader == member);
            exchange_reply(exchange, ERROR_NONE);
        }
        member->is_new = false;
        classic_reset_session(member);
    }
    classic_await_syncs(group);
}

/* GroupCoordinator.onCompleteJoin */
static void end_join_phase(ClassicGroup *group, Trigger trigger)
{
    SIM_ASSERT(group->engine, group->state == GROUP_PREPARING);
    timer_cancel(group->engine, &group->join_timer);
    group->in_initial_delay = false;
    if (group->parked_joins < (int)group->members.length)
        trigger.consumer = remove_absent_members(group);
    if (group->members.length > 0 && group->parked_joins == 0) {
        timer_set(group->engine, &group->join_timer, group->engine->now + classic_rebalance_timeout(group));
        return;
    }
    if (group->leader != NULL && group->leader->parked_join == NULL)
        group->leader = classic_choose_leader(group, true);
    begin_generation(group, trigger);
}

/* The initial delay grows by whole windows, while members keep coming (InitialDelayedJoin). */
void classic_join_timer_fired(void *owner)
{
    ClassicGroup *group = owner;
    if (!group->in_initial_delay || !group->grew_in_window || group->delay_budget == 0) {
        end_join_phase(
            group, (Trigger){.cause = group->in_initial_delay ? CAUSE_INITIAL_DELAY : CAUSE_JOIN_TIMED_OUT,
                             .consumer = TRACE_NOBODY});
        return;
    }
    const Micros window = MIN(group->spec->settings.initial_rebalance_delay, group->delay_budget);
    group->grew_in_window = false;
    group->delay_budget = MAX(group->delay_budget - group->delay_window, 0);
    group->delay_window = window;
    timer_set(group->engine, &group->join_timer, group->engine->now + window);
}

static void begin_join_phase(ClassicGroup *group, Trigger trigger)
{
    const Micros timeout = classic_rebalance_timeout(group);
    offsets_interrupt_deferred(group->group);
    classic_abandon_syncs(group, ERROR_REBALANCE_IN_PROGRESS);
    group->in_initial_delay = group->state == GROUP_EMPTY;
    group->grew_in_window = false;
    group->delay_window = group->spec->settings.initial_rebalance_delay;
    group->delay_budget = MAX(timeout - group->delay_window, 0);
    group->state = GROUP_PREPARING;
    group_trace_rebalance(group->group, trigger);
    timer_set(group->engine, &group->join_timer,
              group->engine->now + (group->in_initial_delay ? group->delay_window : timeout));
}

void classic_rebalance(ClassicGroup *group, Trigger trigger)
{
    if (group->state != GROUP_PREPARING)
        begin_join_phase(group, trigger);
    if (!group->in_initial_delay && group->parked_joins == (int)group->members.length &&
        group->pending.length == 0)
        end_join_phase(group, trigger);
}
