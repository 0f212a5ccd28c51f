/* Who holds each partition by the consumers' own view, and to whom each generation gave it. */
#include "observe/internal.h"

static void draw_lane(const Observer *observer, int lane, Micros now)
{
    Timeline *timeline = observer->result->timeline;
    const LaneOwners *owners = &observer->owners[lane];
    if (timeline != NULL)
        timeline_set(timeline, &timeline->lanes, lane,
                     owners->active == 1   ? OWNER_FIRST + (int)owners->active_sum
                     : owners->active == 0 ? OWNER_NONE
                                           : OWNER_TWO,
                     now);
}

static ConsumerState state_of(const ConsumerView *view)
{
    const bool holds = partition_list_count(view->held) > 0;
    if (!view->running || view->paused)
        return view->running ? STATE_PAUSED : STATE_DOWN;
    if (view->cut_until > 0)
        return STATE_CUT_OFF;
    if (view->expelled && holds)
        return STATE_EXPELLED;
    if (view->busy || view->joining)
        return view->busy ? STATE_BUSY : STATE_JOINING;
    return holds ? STATE_READING : STATE_SPARE;
}

/* No event marks the end of a network cut, so it is drawn at the consumer's next one. */
static void draw_consumer(const Observer *observer, int consumer, Micros now)
{
    Timeline *timeline = observer->result->timeline;
    ConsumerView *view = &observer->consumers[consumer];
    if (timeline == NULL)
        return;
    if (view->cut_until > 0 && view->cut_until <= now) {
        now = MAX(view->cut_until, timeline->consumers.since[consumer]);
        view->cut_until = 0;
    }
    timeline_set(timeline, &timeline->consumers, consumer, state_of(view), now);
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

static void open_lanes(Observer *observer, int topic_number, int from, int to, Micros now)
{
    const Scenario *scenario = observer->scenario;
    for (int group = 0; group < scenario->group_count; group++) {
        if (!topic_set_has(&scenario->groups[group].topics, topic_number))
            continue;
        count_until(observer, group, now);
        observer->groups[group].unowned += to - from;
        for (int n = from; n < to; n++)
            draw_lane(observer,
                      scenario_lane(scenario, group, scenario->topics[topic_number].first_partition + n),
                      now);
    }
}

void ownership_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    observer->owners = g_new0(LaneOwners, (size_t)scenario->lane_count);
    for (int lane = 0; lane < scenario->lane_count; lane++)
        observer->owners[lane] = (LaneOwners){.last_holder = TRACE_NOBODY};
    for (int topic = 0; topic < scenario->topic_count; topic++)
        open_lanes(observer, topic, 0, scenario->topics[topic].traffic.sizes[0].partitions, 0);
}

static void change_holders(Observer *observer, const TraceEvent *event, const PartitionList *partitions,
                           int change)
{
    GroupView *group = &observer->groups[event->group];
    for (int i = 0; i < partition_list_count(partitions); i++) {
        const int lane = scenario_lane(observer->scenario, event->group, partitions->ids[i]);
        LaneOwners *owners = &observer->owners[lane];
        group->unowned -= owners->active == 0;
        group->overlapping -= owners->active > 1;
        owners->active += change;
        owners->active_sum += (int64_t)change * event->consumer;
        group->unowned += owners->active == 0;
        group->overlapping += owners->active > 1;
        draw_lane(observer, lane, event->at);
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
        LaneOwners *owners =
            &observer->owners[scenario_lane(observer->scenario, event->group, event->partitions->ids[i])];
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
    view->joining = view->expelled = false;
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

static void note_double(Observer *observer, const TraceEvent *event, int partition, LaneOwners *owners)
{
    GroupView *group = &observer->groups[event->group];
    Episode *episode = episodes_latest(observer, event->group);
    owners->doubled_in = group->assignment_serial;
    observer->metrics[METRIC_DOUBLE_ASSIGNED] += !owners->ever_doubled;
    owners->ever_doubled = true;
    group->doubled++;
    if (episode != NULL && episode->doubled++ == 0) {
        episode->doubled_partition = partition;
        episode->doubled_owners[0] = MIN(owners->given_to, event->consumer);
        episode->doubled_owners[1] = MAX(owners->given_to, event->consumer);
        if (observer->result->doubling.doubled == 0)
            observer->result->doubling = *episode;
    }
}

static void note_share(Observer *observer, const TraceEvent *event)
{
    GroupView *group = &observer->groups[event->group];
    if (!group->receiving_shares) {
        group->receiving_shares = true;
        group->assignment_serial++;
        group->doubled = 0;
    }
    g_autoptr(PartitionList) share = partition_list_as_set(event->partitions);
    for (int i = 0; i < share->count; i++) {
        LaneOwners *owners =
            &observer->owners[scenario_lane(observer->scenario, event->group, share->ids[i])];
        if (owners->given_in == group->assignment_serial && owners->doubled_in != group->assignment_serial)
            note_double(observer, event, share->ids[i], owners);
        owners->given_in = group->assignment_serial;
        owners->given_to = event->consumer;
    }
}

static void note_consumer_event(Observer *observer, const TraceEvent *event)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    switch (event->kind) {
    case TRACE_STARTED:
        view->running = view->joining = true;
        view->paused = view->busy = view->expelled = false;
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
    case TRACE_BUSY:
    case TRACE_BUSY_ENDED:
        view->busy = event->kind == TRACE_BUSY;
        break;
    case TRACE_MEMBER_REMOVED:
    case TRACE_POLL_TIMEOUT:
        view->expelled = true;
        break;
    case TRACE_JOINING:
        view->joining = true;
        break;
    case TRACE_NETWORK_CUT:
        view->cut_until = MAX(view->cut_until, event->at + event->length);
        break;
    default:
        break;
    }
}

void ownership_event(Observer *observer, const TraceEvent *event)
{
    if (event->group != TRACE_NOBODY)
        count_until(observer, event->group, event->at);
    if (event->kind == TRACE_SHARE) {
        note_share(observer, event);
    } else if (event->kind == TRACE_STABLE || event->kind == TRACE_GENERATION) {
        observer->groups[event->group].receiving_shares = false;
    } else if (event->kind == TRACE_PARTITIONS_ADDED) {
        const Traffic *traffic = &observer->scenario->topics[event->topic].traffic;
        const TopicSize *size = traffic->sizes + 1;
        while (size->partitions != event->count)
            size++;
        open_lanes(observer, event->topic, size[-1].partitions, size->partitions, event->at);
    } else if (event->consumer != TRACE_NOBODY) {
        draw_consumer(observer, event->consumer, event->at);
        note_consumer_event(observer, event);
        draw_consumer(observer, event->consumer, event->at);
    }
}

int ownership_end_warmup(Observer *observer)
{
    int still_doubled = 0;
    for (int number = 0; number < observer->scenario->group_count; number++) {
        const GroupSpec *group = &observer->scenario->groups[number];
        count_until(observer, number, observer->counted_from);
        for (int lane = group->first_lane; lane < group->first_lane + group->lane_count; lane++) {
            observer->owners[lane].ever_doubled = ownership_is_doubled(observer, number, lane);
            still_doubled += observer->owners[lane].ever_doubled;
        }
    }
    if (still_doubled == 0)
        observer->result->doubling = (Episode){0};
    return still_doubled;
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
    for (int group = 0; group < scenario->group_count; group++) {
        count_until(observer, group, scenario->duration);
        result->doubled_at_end += observer->groups[group].doubled;
        result->unowned_at_end += observer->groups[group].unowned;
    }
    measure_imbalance(observer);
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        ConsumerView *view = &observer->consumers[consumer];
        draw_consumer(observer, consumer, scenario->duration);
        g_ptr_array_add(result->final_assignment, view->running ? partition_list_as_set(view->held) : NULL);
        g_clear_pointer(&view->held, partition_list_unref);
    }
    if (result->timeline != NULL)
        timeline_finish(result->timeline);
    g_clear_pointer(&observer->owners, g_free);
}
