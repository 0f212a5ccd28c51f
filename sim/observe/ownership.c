/* Who holds each partition by the consumers' own view. */
#include "observe/internal.h"

static void draw_group_partition(const Observer *observer, int group_partition, Micros now)
{
    Timeline *timeline = observer->result->timeline;
    const GroupPartitionOwners *owners = &observer->owners[group_partition];
    if (timeline != NULL)
        timeline_set(timeline, &timeline->group_partitions, group_partition,
                     owners->active == 1   ? OWNER_FIRST + (int)owners->active_sum
                     : owners->active == 0 ? OWNER_NONE
                                           : OWNER_TWO,
                     now);
}

static void count_until(Observer *observer, int group_number, Micros now)
{
    GroupView *group = &observer->groups[group_number];
    const double elapsed_s = micros_to_seconds(now - group->counted_until);
    group->idle_s += group->unowned * elapsed_s;
    observer->metrics[METRIC_UNOWNED_PARTITION_S] += group->unowned * elapsed_s;
    observer->metrics[METRIC_OVERLAP_S] += group->overlapping * elapsed_s;
    group->counted_until = now;
}

static void open_group_partitions(Observer *observer, int topic_number, int from, int to, Micros now)
{
    const Scenario *scenario = observer->scenario;
    for (int group = 0; group < scenario->group_count; group++) {
        if (!topic_set_has(&scenario->groups[group].topics, topic_number))
            continue;
        count_until(observer, group, now);
        observer->groups[group].unowned += to - from;
        observer->unowned += to - from;
        for (int n = from; n < to; n++) {
            const int group_partition =
                scenario_group_partition(scenario, group, scenario->topics[topic_number].first_partition + n);
            draw_group_partition(observer, group_partition, now);
            /* Until a group first reads a topic it has not begun, which is no outage. */
            if (observer->owners[group_partition - n].last_holder != TRACE_NOBODY)
                spells_note_holder(observer, group_partition, false, now);
        }
    }
}

void ownership_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    observer->owners = g_new0(GroupPartitionOwners, (size_t)scenario->group_partition_count);
    for (int group_partition = 0; group_partition < scenario->group_partition_count; group_partition++)
        observer->owners[group_partition] = (GroupPartitionOwners){.last_holder = TRACE_NOBODY};
    for (int topic = 0; topic < scenario->topic_count; topic++)
        open_group_partitions(observer, topic, 0, scenario->topics[topic].traffic.sizes[0].partitions, 0);
}

static void change_holders(Observer *observer, const TraceEvent *event, const PartitionList *partitions,
                           int change)
{
    GroupView *group = &observer->groups[event->group];
    for (int i = 0; i < partition_list_count(partitions); i++) {
        const int group_partition =
            scenario_group_partition(observer->scenario, event->group, partitions->ids[i]);
        GroupPartitionOwners *owners = &observer->owners[group_partition];
        const int before = owners->active;
        owners->active += change;
        owners->active_sum += (int64_t)change * event->consumer;
        const int more_unowned = (owners->active == 0) - (before == 0);
        const int more_overlapping = (owners->active > 1) - (before > 1);
        group->unowned += more_unowned;
        group->overlapping += more_overlapping;
        observer->unowned += more_unowned;
        observer->overlapping += more_overlapping;
        if (more_unowned != 0)
            spells_note_holder(observer, group_partition, more_unowned < 0, event->at);
        draw_group_partition(observer, group_partition, event->at);
    }
}

static void note_assigned(Observer *observer, const TraceEvent *event)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    Episode *episode = episodes_latest(observer, event->group);
    PartitionList *held = partition_list_new(partition_list_count(view->held) + event->partitions->count);
    for (int i = 0; i < partition_list_count(view->held); i++)
        held->ids[held->count++] = view->held->ids[i];
    for (int i = 0; i < event->partitions->count; i++) {
        GroupPartitionOwners *owners = &observer->owners[scenario_group_partition(
            observer->scenario, event->group, event->partitions->ids[i])];
        const bool moved = owners->last_holder != TRACE_NOBODY && owners->last_holder != event->consumer;
        observer->metrics[METRIC_PARTITIONS_MOVED] += moved;
        if (episode != NULL)
            episode->moved += moved;
        owners->last_holder = event->consumer;
        held->ids[held->count++] = event->partitions->ids[i];
    }
    partition_list_unref(view->held);
    view->held = partition_list_as_set(held);
    partition_list_unref(held);
    change_holders(observer, event, event->partitions, +1);
}

static void note_given_up(Observer *observer, const TraceEvent *event, const PartitionList *partitions)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    g_autoptr(PartitionList) before = view->held;
    if (!view->paused)
        change_holders(observer, event, partitions, -1);
    view->held = partition_list_minus(before, partitions);
}

static void note_consumer_event(Observer *observer, const TraceEvent *event)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    switch (event->kind) {
    case TRACE_STARTED:
        view->running = true;
        view->paused = false;
        view->group = event->group;
        break;
    case TRACE_PAUSED:
    case TRACE_RESUMED:
        if (view->paused != (event->kind == TRACE_PAUSED))
            change_holders(observer, event, view->held, view->paused ? +1 : -1);
        view->paused = event->kind == TRACE_PAUSED;
        break;
    case TRACE_CRASHED:
    case TRACE_CLOSED:
        note_given_up(observer, event, view->held);
        view->running = false;
        break;
    case TRACE_ASSIGNED:
        note_assigned(observer, event);
        break;
    case TRACE_REVOKED:
    case TRACE_LOST:
        note_given_up(observer, event, event->partitions);
        break;
    default:
        break;
    }
}

void ownership_event(Observer *observer, const TraceEvent *event)
{
    if (event->group != TRACE_NOBODY)
        count_until(observer, event->group, event->at);
    if (event->kind == TRACE_PARTITIONS_ADDED) {
        const Traffic *traffic = &observer->scenario->topics[event->topic].traffic;
        const TopicSize *size = traffic->sizes + 1;
        while (size->partitions != event->count)
            size++;
        open_group_partitions(observer, event->topic, size[-1].partitions, size->partitions, event->at);
    } else if (event->consumer != TRACE_NOBODY) {
        note_consumer_event(observer, event);
    }
}

void ownership_count_until(Observer *observer, Micros now)
{
    for (int group = 0; group < observer->scenario->group_count; group++)
        count_until(observer, group, now);
}

/* The most that two running members of one group differ by in partitions. */
static void measure_imbalance(Observer *observer)
{
    const size_t groups = (size_t)observer->scenario->group_count;
    g_autofree int *most = g_new0(int, groups);
    for (int pass = 0; pass < 2; pass++) {
        for (int consumer = 0; consumer < observer->scenario->consumer_count; consumer++) {
            const ConsumerView *view = &observer->consumers[consumer];
            if (!view->running)
                continue;
            most[view->group] = MAX(most[view->group], partition_list_count(view->held));
            observer_raise(observer, METRIC_IMBALANCE, most[view->group] - partition_list_count(view->held));
        }
    }
}

void ownership_finish(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    RunResult *result = observer->result;
    ownership_count_until(observer, scenario->duration);
    for (int group = 0; group < scenario->group_count; group++) {
        const GroupView *view = &observer->groups[group];
        result->unowned_at_end += view->unowned;
        result->groups[group] =
            (GroupResult){!view->rebalancing && view->unowned == 0 && view->overlapping == 0, view->assignor};
    }
    measure_imbalance(observer);
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        ConsumerView *view = &observer->consumers[consumer];
        g_ptr_array_add(result->final_assignment, view->running ? partition_list_as_set(view->held) : NULL);
        result->final_groups[consumer] = view->group;
        g_clear_pointer(&view->held, partition_list_unref);
    }
    g_clear_pointer(&observer->owners, g_free);
}
