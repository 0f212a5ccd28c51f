#include "observe/parts/ownership.h"

#include "engine/assertion.h"

/* The event's consumer is in the midst of a change, so `event_holds` says whether it is one of them. */
static int64_t name_holders(const Ownership *ownership, const TraceEvent *event, int partition,
                            bool event_holds)
{
    const int consumers = ownership->lineup->consumer_count;
    int found[3] = {0};
    int count = 0;
    for (int i = 0; i < consumers && count < 3; i++) {
        const ConsumerHolding *other = &ownership->consumers[i];
        if (i == event->consumer ? event_holds
                                 : other->group == event->group && !other->paused &&
                                       partition_list_has(other->held, partition))
            found[count++] = i;
    }
    return held_by_several(consumers, found[0], found[1], count > 2);
}

static void draw_group_partition(const Ownership *ownership, int group_partition, Micros now)
{
    Timeline *timeline = ownership->result->timeline;
    const PartitionHolders *holders = &ownership->group_partitions[group_partition];
    if (timeline != NULL)
        timeline_set(timeline, &timeline->group_partitions, group_partition,
                     holders->active == 1   ? OWNER_FIRST + (int)holders->active_sum
                     : holders->active == 0 ? OWNER_NONE
                                            : OWNER_TWO,
                     now);
    if (timeline != NULL && holders->active <= 1)
        stretches_set(timeline->holders, group_partition,
                      holders->active == 1 ? held_by_one((int)holders->active_sum)
                                           : held_by_none(ownership->lineup->consumer_count),
                      now);
}

static void count_idle_time(Ownership *ownership, int group_number, Micros now)
{
    GroupHolding *group = &ownership->groups[group_number];
    const double elapsed_s = micros_to_seconds(now - group->counted_until);
    group->idle_s += group->unowned * elapsed_s;
    ownership->result->metrics[METRIC_UNOWNED_PARTITION_S] += group->unowned * elapsed_s;
    ownership->result->metrics[METRIC_OVERLAP_S] += group->overlapping * elapsed_s;
    group->counted_until = now;
}

static void note_holder_change(Ownership *ownership, int group_partition, bool has_holder)
{
    g_array_append_vals(ownership->changes, &(HolderChange){group_partition, has_holder}, 1);
}

static void grow_topic(Ownership *ownership, int topic, int size, Micros now)
{
    const Lineup *lineup = ownership->lineup;
    const int old_size = ownership->topic_sizes[topic];
    RUN_ASSERT(size > old_size && size <= lineup->topics[topic].most_partitions);
    ownership->topic_sizes[topic] = size;
    for (int group = 0; group < lineup->group_count; group++) {
        if (!topic_set_has(&lineup->groups[group].topics, topic))
            continue;
        count_idle_time(ownership, group, now);
        ownership->groups[group].unowned += size - old_size;
        ownership->unowned += size - old_size;
        const int first = lineup_group_partition(lineup, group, lineup->topics[topic].first_partition);
        for (int group_partition = first + old_size; group_partition < first + size; group_partition++) {
            ownership->group_partitions[group_partition].idle_since = now;
            draw_group_partition(ownership, group_partition, now);
            /* A group that has never read the topic has not begun, which is no loss of a holder. A running
             * group is expected to read a topic that is created. */
            if (ownership->group_partitions[first].last_holder != TRACE_NOBODY ||
                (old_size == 0 && ownership->groups[group].running > 0))
                note_holder_change(ownership, group_partition, false);
        }
    }
}

void ownership_init(Ownership *ownership, RunResult *result)
{
    const Lineup *lineup = result->lineup;
    *ownership =
        (Ownership){.result = result,
                    .lineup = lineup,
                    .consumers = g_new(ConsumerHolding, (size_t)lineup->consumer_count),
                    .group_partitions = g_new(PartitionHolders, (size_t)lineup->group_partition_count),
                    .groups = g_new(GroupHolding, (size_t)lineup->group_count),
                    .topic_sizes = g_new0(int, (size_t)lineup->topic_count),
                    .changes = g_array_new(FALSE, FALSE, sizeof(HolderChange))};
    g_autoptr(PartitionList) none = partition_list_new(0);
    for (int i = 0; i < lineup->consumer_count; i++)
        ownership->consumers[i] = (ConsumerHolding){.held = partition_list_ref(none)};
    for (int i = 0; i < lineup->group_partition_count; i++)
        ownership->group_partitions[i] = (PartitionHolders){.last_holder = TRACE_NOBODY, .idle_since = NEVER};
    for (int i = 0; i < lineup->group_count; i++)
        ownership->groups[i] = (GroupHolding){.up_since = NEVER};
    for (int topic = 0; topic < lineup->topic_count; topic++)
        if (lineup->topics[topic].partitions > 0)
            grow_topic(ownership, topic, lineup->topics[topic].partitions, 0);
}

/* The event's consumer becomes an active holder of the partitions (+1), or ceases to be one (-1). */
static void change_active(Ownership *ownership, const TraceEvent *event, const PartitionList *partitions,
                          int change)
{
    GroupHolding *group = &ownership->groups[event->group];
    for (int i = 0; i < partition_list_count(partitions); i++) {
        const int group_partition =
            lineup_group_partition(ownership->lineup, event->group, partitions->ids[i]);
        PartitionHolders *holders = &ownership->group_partitions[group_partition];
        const int before = holders->active;
        holders->active += change;
        holders->active_sum += (int64_t)change * event->consumer;
        RUN_ASSERT(holders->active >= 0);
        const int more_unowned = (holders->active == 0) - (before == 0);
        const int more_overlapping = (holders->active > 1) - (before > 1);
        group->unowned += more_unowned;
        group->overlapping += more_overlapping;
        ownership->unowned += more_unowned;
        ownership->overlapping += more_overlapping;
        if (more_unowned != 0) {
            holders->idle_since = more_unowned > 0 ? event->at : NEVER;
            note_holder_change(ownership, group_partition, more_unowned < 0);
        }
        draw_group_partition(ownership, group_partition, event->at);
        if (ownership->result->timeline != NULL && holders->active > 1)
            stretches_set(ownership->result->timeline->holders, group_partition,
                          name_holders(ownership, event, partitions->ids[i], change > 0), event->at);
    }
}

PartitionList *ownership_changed_by(const Ownership *ownership, const TraceEvent *event)
{
    PartitionList *held = ownership->consumers[event->consumer].held;
    if (event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED)
        return partition_list_ref(held);
    PartitionList *changed = partition_list_new(partition_list_count(event->partitions));
    for (int i = 0; i < partition_list_count(event->partitions); i++)
        if (partition_list_has(held, event->partitions->ids[i]) != (event->kind == TRACE_ASSIGNED))
            changed->ids[changed->count++] = event->partitions->ids[i];
    return changed;
}

/* A process that has lost its static id is fenced as a rule, and that ends the matter. If it takes the place
 * back, and then loses it to the same rival again, neither will ever give way. */
static void note_ousting(Ownership *ownership, const TraceEvent *event, int partition)
{
    const PartitionHolders *holders =
        &ownership->group_partitions[lineup_group_partition(ownership->lineup, event->group, partition)];
    if (holders->active != 1)
        return;
    const int holder = (int)holders->active_sum;
    ConsumerHolding *taker = &ownership->consumers[event->consumer];
    const ConsumerHolding *rival = &ownership->consumers[holder];
    if (taker->has_ousted && rival->has_ousted && taker->ousted == holder &&
        rival->ousted == event->consumer && !ownership->result->doubling.known)
        ownership->result->doubling = (Doubling){.known = true,
                                                 .at = event->at,
                                                 .partition = partition,
                                                 .owners = {holder, event->consumer},
                                                 .is_of_one_id = true};
    taker->has_ousted = true;
    taker->ousted = holder;
}

static void note_assigned(Ownership *ownership, const TraceEvent *event)
{
    ConsumerHolding *consumer = &ownership->consumers[event->consumer];
    g_autoptr(PartitionList) gained = ownership_changed_by(ownership, event);
    if (consumer->has_replaced && gained->count > 0)
        note_ousting(ownership, event, gained->ids[0]);
    consumer->has_replaced = false;
    g_autoptr(PartitionList) before = consumer->held;
    g_autoptr(PartitionList) both = partition_list_new(before->count + gained->count);
    for (int i = 0; i < before->count; i++)
        both->ids[both->count++] = before->ids[i];
    for (int i = 0; i < gained->count; i++) {
        const int partition = gained->ids[i];
        PartitionHolders *holders =
            &ownership->group_partitions[lineup_group_partition(ownership->lineup, event->group, partition)];
        ownership->moved += holders->last_holder != TRACE_NOBODY && holders->last_holder != event->consumer;
        holders->last_holder = event->consumer;
        both->ids[both->count++] = partition;
    }
    ownership->result->metrics[METRIC_PARTITIONS_MOVED] += ownership->moved;
    consumer->held = partition_list_as_set(both);
    change_active(ownership, event, gained, +1);
}

static void note_given_up(Ownership *ownership, const TraceEvent *event)
{
    g_autoptr(PartitionList) partitions = ownership_changed_by(ownership, event);
    ConsumerHolding *consumer = &ownership->consumers[event->consumer];
    g_autoptr(PartitionList) before = consumer->held;
    if (!consumer->paused)
        change_active(ownership, event, partitions, -1);
    consumer->held = partition_list_minus(before, partitions);
}

static void note_running(Ownership *ownership, const TraceEvent *event, bool running)
{
    ConsumerHolding *consumer = &ownership->consumers[event->consumer];
    GroupHolding *group = &ownership->groups[event->group];
    RUN_ASSERT(consumer->running != running);
    *consumer = (ConsumerHolding){event->group, running, .paused = false, .held = consumer->held};
    group->running += running ? 1 : -1;
    group->up_since = group->running > 0 ? MIN(group->up_since, event->at) : NEVER;
}

static void note_pause(Ownership *ownership, const TraceEvent *event, bool paused)
{
    ConsumerHolding *consumer = &ownership->consumers[event->consumer];
    if (consumer->paused != paused)
        change_active(ownership, event, consumer->held, paused ? -1 : +1);
    consumer->paused = paused;
}

void ownership_event(Ownership *ownership, const TraceEvent *event)
{
    ownership->moved = 0;
    if (ownership->changes->len > 0)
        g_array_set_size(ownership->changes, 0);
    if (event->group != TRACE_NOBODY)
        count_idle_time(ownership, event->group, event->at);
    switch (event->kind) {
    case TRACE_PARTITIONS_ADDED:
    case TRACE_TOPIC_CREATED:
        grow_topic(ownership, event->topic, event->topic_size, event->at);
        break;
    case TRACE_STARTED:
        note_running(ownership, event, true);
        break;
    case TRACE_PAUSED:
    case TRACE_RESUMED:
        note_pause(ownership, event, event->kind == TRACE_PAUSED);
        break;
    case TRACE_CRASHED:
    case TRACE_CLOSED:
        note_given_up(ownership, event);
        note_running(ownership, event, false);
        break;
    case TRACE_MEMBER_REPLACED:
        if (event->consumer != TRACE_NOBODY)
            ownership->consumers[event->consumer].has_replaced = true;
        break;
    case TRACE_ASSIGNED:
        note_assigned(ownership, event);
        break;
    case TRACE_REVOKED:
    case TRACE_LOST:
        note_given_up(ownership, event);
        break;
    default:
        break;
    }
}

void ownership_count_until(Ownership *ownership, Micros now)
{
    for (int group = 0; group < ownership->lineup->group_count; group++)
        count_idle_time(ownership, group, now);
}

/* The imbalance is the most that two running members of one group differ by in partitions. The first pass
 * finds each group's largest holding, and the second compares every member with it. */
static void measure_imbalance(const Ownership *ownership)
{
    g_autofree int *most = g_new0(int, (size_t)ownership->lineup->group_count);
    for (int pass = 0; pass < 2; pass++) {
        for (int number = 0; number < ownership->lineup->consumer_count; number++) {
            const ConsumerHolding *consumer = &ownership->consumers[number];
            if (!consumer->running)
                continue;
            most[consumer->group] = MAX(most[consumer->group], consumer->held->count);
            run_result_raise(ownership->result, METRIC_IMBALANCE,
                             most[consumer->group] - consumer->held->count);
        }
    }
}

void ownership_finish(Ownership *ownership)
{
    RunResult *result = ownership->result;
    result->unowned_at_end = ownership->unowned;
    measure_imbalance(ownership);
    for (int number = 0; number < ownership->lineup->consumer_count; number++) {
        ConsumerHolding *consumer = &ownership->consumers[number];
        g_ptr_array_add(result->final_assignment,
                        consumer->running ? partition_list_ref(consumer->held) : NULL);
        result->final_groups[number] = consumer->group;
        partition_list_unref(consumer->held);
    }
    g_free(ownership->consumers);
    g_free(ownership->group_partitions);
    g_free(ownership->groups);
    g_free(ownership->topic_sizes);
    g_array_unref(ownership->changes);
}
