/* The group's target assignment, and each member's way towards it (CurrentAssignmentBuilder). */
#include "model/broker/group.h"

GroupPartitionHold *kip848_hold(const Kip848Group *group, int partition)
{
    const Scenario *scenario = group->group->world->scenario;
    const int number = group->group->number;
    return &group->holds[scenario_group_partition(scenario, number, partition) -
                         scenario->groups[number].first_group_partition];
}

static void mark_holds(const Kip848Member *member, const PartitionList *partitions,
                       const Kip848Member *holder)
{
    for (int i = 0; i < partition_list_count(partitions); i++)
        kip848_hold(member->group, partitions->ids[i])->holder = holder;
}

void kip848_set_assignment(Kip848Member *member, PartitionList *assigned, PartitionList *revoking, int epoch)
{
    g_autoptr(PartitionList) gained = partition_list_minus(assigned, member->facts.assignment);
    for (int i = 0; i < gained->count; i++)
        kip848_hold(member->group, gained->ids[i])->since_epoch = epoch;
    mark_holds(member, member->facts.assignment, NULL);
    mark_holds(member, member->revoking, NULL);
    partition_list_unref(member->facts.assignment);
    partition_list_unref(member->revoking);
    mark_holds(member, member->facts.assignment = assigned, member);
    mark_holds(member, member->revoking = revoking, member);
    member->previous_epoch = member->epoch;
    member->epoch = epoch;
}

void kip848_raise_epoch(Kip848Group *group, Trigger trigger)
{
    offsets_interrupt_deferred(group->group);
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

static Assignor preferred_assignor(const Kip848Group *group)
{
    int lead_of_range = 0;
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        const int wish = ((const Kip848Member *)place->data)->wish;
        lead_of_range += (wish == SERVER_RANGE) - (wish == SERVER_UNIFORM);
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
    return assign(assignor, &(AssignInput){behaviour, members, count, topics, scenario->topic_count});
}

static void compute_target(Kip848Group *group)
{
    const Assignor assignor = preferred_assignor(group);
    g_autoptr(GPtrArray) shares = run_assignor(group, assignor);
    group->target_epoch = group->epoch;
    group->reconciled = 0;
    group->next_target_at = group->engine->now + group->spec->settings.assignment_interval;
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GENERATION,
                                            .consumer = TRACE_NOBODY,
                                            .generation = group->epoch,
                                            .count = shares->len,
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
        kip848_raise_epoch(group, (Trigger){.cause = CAUSE_TOPIC_GREW, .consumer = TRACE_NOBODY});
    group->next_growth_at = NEVER;
    for (int i = 0; i < topics->count; i++) {
        const Micros growth =
            traffic_next_growth(&scenario->topics[topics->topics[i]].traffic, group->engine->now);
        group->next_growth_at = MIN(group->next_growth_at, growth);
    }
}

bool kip848_is_reconciled(const Kip848Member *member)
{
    return member->state == MEMBER_SETTLED && member->epoch == member->group->target_epoch;
}

static bool is_free_for(const Kip848Member *member, int partition)
{
    const Kip848Member *holder = kip848_hold(member->group, partition)->holder;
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

/* A member first gives up what it must, at its old epoch, and gains nothing until it has. */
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
        assigned->count < partition_list_count(member->target) ? MEMBER_UNRELEASED : MEMBER_SETTLED;
    kip848_set_assignment(member, assigned, NULL, member->group->target_epoch);
}

static void count_as_reconciled(Kip848Member *member)
{
    Kip848Group *group = member->group;
    if (member->counted_in == group->target_epoch || group->epoch != group->target_epoch)
        return;
    member->counted_in = group->target_epoch;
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
    take_next_step(member, owned);
    if (member->state == MEMBER_UNREVOKED && !member->is_classic)
        timer_set(group->engine, &member->deadline, group->engine->now + member->facts.rebalance_timeout);
    else
        timer_cancel(group->engine, &member->deadline);
    if (kip848_is_reconciled(member))
        count_as_reconciled(member);
}
