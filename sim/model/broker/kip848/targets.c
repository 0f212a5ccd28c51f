#include "model/broker/kip848/targets.h"

#include "assign/assign.h"

void kip848_raise_epoch(Kip848Group *group, RebalanceTrigger trigger)
{
    SIM_ASSERT(group->engine, group->active && group_is_loaded(group->group));
    group_interrupt_skips(group->group);
    if (group->epoch++ == group->target_epoch) {
        group->trigger = trigger;
        group_trace_rebalance(group->group, group->trigger);
    }
    if (group->members.length > 0)
        return;
    group->target_epoch = group->epoch;
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GENERATION,
                                            .consumer = TRACE_NOBODY,
                                            .generation = group->epoch,
                                            .leader = TRACE_NOBODY});
}

/* The assignor that most members ask for is used, and uniform if there is a tie
 * (ConsumerGroup.preferredServerAssignor). */
static Assignor choose_assignor(const Kip848Group *group)
{
    int lead_of_range = 0;
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        const int choice = ((const Kip848Member *)place->data)->preferred_assignor;
        lead_of_range += (choice == SERVER_RANGE) - (choice == SERVER_UNIFORM);
    }
    return lead_of_range > 0 ? ASSIGNOR_RANGE : ASSIGNOR_UNIFORM;
}

/* The assignor starts from the last target, not from what members hold. */
static GPtrArray *run_assignor(const Kip848Group *group, Assignor assignor)
{
    const Scenario *scenario = group->group->world->scenario;
    g_autofree TopicExtent *topics = world_topic_extents(group->group->world, group->engine->now);
    g_autofree Subscription *claims = g_new(Subscription, group->members.length);
    g_autofree AssignMember *members = g_new(AssignMember, group->members.length);
    int count = 0;
    for (const GList *place = group->members.head; place != NULL; place = place->next, count++) {
        const Kip848Member *member = place->data;
        claims[count] = (Subscription){.topics = member->facts.subscription->topics, .owned = member->target};
        members[count] = (AssignMember){member->facts.id_text, member->facts.instance_id, &claims[count]};
    }
    const AssignorBehaviour *behaviour = &group->spec->behaviour.assignor;
    return assign(assignor, &(AssignInput){behaviour, members, count, topics, scenario->topic_count, NULL});
}

/* TargetAssignmentBuilder */
static void compute_target(Kip848Group *group)
{
    SIM_ASSERT(group->engine, group->epoch > group->target_epoch);
    const Assignor assignor = choose_assignor(group);
    g_autoptr(GPtrArray) shares = run_assignor(group, assignor);
    group->target_epoch = group->epoch;
    group->reconciled = 0;
    group->next_target_at = group->engine->now + group->spec->settings.assignment_interval;
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GENERATION,
                                            .consumer = TRACE_NOBODY,
                                            .generation = group->epoch,
                                            .members = (int)shares->len,
                                            .assignor = assignor,
                                            .leader = TRACE_NOBODY});
    guint index = 0;
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        Kip848Member *member = place->data;
        partition_list_unref(member->target);
        member->target = partition_list_as_set(shares->pdata[index++]);
        group_trace_share(group->group, member->facts.consumer, group->epoch, member->target);
    }
}

/* The coordinator sees new partitions by itself, and acts at the next heartbeat. */
static void notice_growth(Kip848Group *group)
{
    const Scenario *scenario = group->group->world->scenario;
    const TopicSet *topics = &scenario->groups[group->group->number].topics;
    if (group->engine->now < group->next_growth_at)
        return;
    if (group->next_growth_at > 0)
        kip848_raise_epoch(group, (RebalanceTrigger){.cause = CAUSE_TOPIC_GREW, .consumer = TRACE_NOBODY});
    group->next_growth_at = NEVER;
    for (int i = 0; i < topics->count; i++) {
        const Micros growth =
            traffic_next_growth(&scenario->topics[topics->topics[i]].traffic, group->engine->now);
        group->next_growth_at = MIN(group->next_growth_at, growth);
    }
}

bool kip848_is_reconciled(const Kip848Member *member)
{
    return member->state == MEMBER_STABLE && member->epoch == member->group->target_epoch;
}

static bool is_free_for(const Kip848Member *member, int partition)
{
    const Kip848Member *holder = kip848_holder(member->group, partition)->member;
    return holder == NULL || holder == member;
}

bool kip848_waits_for_others(const Kip848Member *member)
{
    for (int i = 0; i < partition_list_count(member->target); i++)
        if (!is_free_for(member, member->target->ids[i]))
            return true;
    return false;
}

static bool owns_any(const PartitionList *owned, const PartitionList *partitions)
{
    g_autoptr(PartitionList) sorted = partition_list_as_set(owned);
    g_autoptr(PartitionList) others = partition_list_minus(partitions, sorted);
    return others->count < partition_list_count(partitions);
}

/* A member first gives up what it must, at its old epoch, and gains nothing until it has
 * (CurrentAssignmentBuilder.computeNextAssignment). */
static void take_next_step(Kip848Member *member, const PartitionList *owned)
{
    g_autoptr(PartitionList) surplus = partition_list_minus(member->facts.assignment, member->target);
    if (owns_any(owned, surplus)) {
        member->state = MEMBER_UNREVOKED;
        kip848_set_assignment(member, partition_list_minus(member->facts.assignment, surplus),
                              partition_list_ref(surplus), member->epoch);
        return;
    }
    PartitionList *assigned = partition_list_new(partition_list_count(member->target));
    for (int i = 0; i < partition_list_count(member->target); i++)
        if (is_free_for(member, member->target->ids[i]))
            assigned->ids[assigned->count++] = member->target->ids[i];
    member->state =
        assigned->count < partition_list_count(member->target) ? MEMBER_UNRELEASED : MEMBER_STABLE;
    kip848_set_assignment(member, assigned, NULL, member->group->target_epoch);
}

static void count_as_reconciled(Kip848Member *member)
{
    Kip848Group *group = member->group;
    if (member->counted_in == group->target_epoch || group->epoch != group->target_epoch)
        return;
    member->counted_in = group->target_epoch;
    SIM_ASSERT(group->engine, group->reconciled < (int)group->members.length);
    if (++group->reconciled == (int)group->members.length)
        group_trace(group->group, &(TraceEvent){.kind = TRACE_STABLE,
                                                .consumer = member->facts.consumer,
                                                .generation = group->epoch});
}

void kip848_reconcile(Kip848Member *member, const PartitionList *owned)
{
    Kip848Group *group = member->group;
    notice_growth(group);
    if (group->epoch > group->target_epoch && group->engine->now >= group->next_target_at)
        compute_target(group);
    if (kip848_is_reconciled(member) ||
        (member->state == MEMBER_UNREVOKED && owns_any(owned, member->revoking)))
        return;
    race_watch_deadline_met(group->group->world->races, RACE_REBALANCE_TIMEOUT, &member->deadline);
    take_next_step(member, owned);
    if (member->state == MEMBER_UNREVOKED && !member->is_classic)
        timer_set(group->engine, &member->deadline, group->engine->now + member->facts.rebalance_timeout);
    else
        timer_cancel(group->engine, &member->deadline);
    if (kip848_is_reconciled(member))
        count_as_reconciled(member);
}
