#include "observe/parts/marking.h"

#define NO_MARK MARK_KIND_COUNT

/* Shorter GC pauses come by the thousand, and are only counted. */
#define LEAST_KEPT_GC SECOND

void marking_init(Marking *marking, RunResult *result, const Operations *operations)
{
    *marking =
        (Marking){result, operations, .is_awaited = g_new0(bool, (size_t)result->lineup->consumer_count)};
}

static MarkKind kind_of_disruption(TraceCause cause)
{
    switch (cause) {
    case CAUSE_NODE_LOST:
        return MARK_NODE_LOSS;
    case CAUSE_ZONE_LOST:
        return MARK_ZONE_LOSS;
    case CAUSE_SPOT_NOTICE:
        return MARK_SPOT_NOTICE;
    case CAUSE_BROKER_ROLL:
        return MARK_BROKER_ROLL;
    case CAUSE_CANARY:
        return MARK_CANARY;
    case CAUSE_ROLLBACK:
        return MARK_ROLLBACK;
    case CAUSE_SCALING:
        return MARK_SCALE;
    case CAUSE_ELECTION:
        return MARK_ELECT_LEADERS;
    default:
        return NO_MARK;
    }
}

static MarkKind kind_of_start_or_stop(const Marking *marking, const TraceEvent *event)
{
    const Lineup *lineup = marking->result->lineup;
    const LineupConsumer *consumer = &lineup->consumers[event->consumer];
    if (event->kind == TRACE_STOPPING)
        return marking->operations->pods[consumer->process].is_deleted ? NO_MARK : MARK_STOP;
    const bool is_there_at_first =
        event->at == 0 && !lineup->entries[consumer->entry].is_dormant && marking->open.count == 0;
    return is_there_at_first || marking->is_awaited[event->consumer] ? NO_MARK : MARK_START;
}

static MarkKind kind_of_mark(const Marking *marking, const TraceEvent *event)
{
    switch (event->kind) {
    case TRACE_PAUSED:
        return event->cause == CAUSE_GC ? MARK_GC : MARK_PAUSE;
    case TRACE_STALLED:
        return MARK_STALL;
    case TRACE_SLOWED:
    case TRACE_DEPENDENCY_SLOWED:
        return MARK_SLOW;
    case TRACE_FAILING:
    case TRACE_DEPENDENCY_FAILING:
        return MARK_FAIL;
    case TRACE_CRASHED:
        return event->cause == CAUSE_NONE ? MARK_CRASH : NO_MARK;
    case TRACE_STARTED:
    case TRACE_STOPPING:
        return kind_of_start_or_stop(marking, event);
    case TRACE_NETWORK_CUT:
        return MARK_NETWORK_CUT;
    case TRACE_NETWORK_SLOW:
        return MARK_NETWORK_SLOW;
    case TRACE_PARTITIONS_ADDED:
        return MARK_ADD_PARTITIONS;
    case TRACE_TOPIC_CREATED:
        return MARK_CREATE_TOPIC;
    case TRACE_BROKER_CRASHED:
        return MARK_BROKER_CRASH;
    case TRACE_BROKER_STOPPED:
        return MARK_BROKER_STOP;
    case TRACE_BROKER_STARTED:
        return MARK_BROKER_START;
    case TRACE_DEPLOY_BEGAN:
        return MARK_DEPLOY;
    case TRACE_SCALED:
        return event->lag >= 0 ? MARK_AUTOSCALE : MARK_SCALE;
    case TRACE_DISRUPTION:
        return kind_of_disruption(event->cause);
    default:
        return NO_MARK;
    }
}

/* A rolling restart's `length` is that of one broker's outage, and each of those has marks of its own. */
static Micros end_of_mark(MarkKind kind, const TraceEvent *event)
{
    if (kind == MARK_ROLLBACK || kind == MARK_BROKER_ROLL ||
        (event->kind == TRACE_DISRUPTION && event->length == NEVER && kind != MARK_ZONE_LOSS))
        return event->at;
    return kind == MARK_DEPLOY ? NEVER : MIN(event->at + event->length, NEVER);
}

static Mark mark_of(const Lineup *lineup, MarkKind kind, const TraceEvent *event)
{
    const bool is_of_entry =
        kind == MARK_DEPLOY || event->kind == TRACE_SCALED || event->kind == TRACE_DISRUPTION;
    const bool is_of_dependency =
        event->kind == TRACE_DEPENDENCY_FAILING || event->kind == TRACE_DEPENDENCY_SLOWED;
    const bool is_of_topic = kind == MARK_ADD_PARTITIONS || kind == MARK_CREATE_TOPIC;
    return (Mark){.kind = kind,
                  .at = event->at,
                  .until = end_of_mark(kind, event),
                  .consumer = event->consumer,
                  .entry = event->consumer != TRACE_NOBODY ? lineup->consumers[event->consumer].entry
                           : is_of_entry                   ? event->entry
                                                           : TRACE_NOBODY,
                  .dependency = is_of_dependency ? event->dependency : TRACE_NOBODY,
                  .topic = is_of_topic ? event->topic : TRACE_NOBODY,
                  .broker =
                      kind >= MARK_BROKER_CRASH && kind <= MARK_BROKER_START ? event->broker : TRACE_NOBODY,
                  .count = 1,
                  .size = is_of_topic ? event->topic_size : event->pods,
                  .factor = event->factor};
}

static Micros length_in_run(const Lineup *lineup, const Mark *mark)
{
    return MIN(mark->until, lineup->is_excerpt ? lineup->whole_duration : lineup->duration) - mark->at;
}

static bool is_only_counted(const Mark *mark)
{
    return mark->kind == MARK_GC && mark->until - mark->at < LEAST_KEPT_GC;
}

/* An excerpt has only the marks that reach into it, and so always has room for its first ones. */
static void close_mark(Marking *marking)
{
    const Mark mark = marking->open;
    RunResult *result = marking->result;
    MarkTally *tally = &result->mark_tallies[mark.kind];
    marking->open.count = 0;
    if (mark.count == 0 || (result->lineup->is_excerpt && mark.until < result->lineup->warmup))
        return;
    if (tally->count++ == 0)
        tally->first = mark;
    tally->last_at = mark.at;
    tally->longest = MAX(tally->longest, mark.until != NEVER ? length_in_run(result->lineup, &mark) : 0);
    if (is_only_counted(&mark))
        return;
    if (result->marks->len < MOST_MARKS)
        g_array_append_val(result->marks, mark);
    else
        result->marked_until = MIN(result->marked_until, mark.at);
}

static bool joins_open_mark(const Mark *open, const Mark *mark)
{
    const bool is_of_several =
        mark->consumer != TRACE_NOBODY || mark->broker != TRACE_NOBODY || mark->kind == MARK_ZONE_LOSS;
    return open->count > 0 && is_of_several && open->kind == mark->kind && open->at == mark->at &&
           open->factor == mark->factor && open->dependency == mark->dependency;
}

static void add_mark(Marking *marking, Mark mark)
{
    const Lineup *lineup = marking->result->lineup;
    const int process =
        mark.consumer != TRACE_NOBODY ? lineup->consumers[mark.consumer].process : TRACE_NOBODY;
    Mark *open = &marking->open;
    if (joins_open_mark(open, &mark)) {
        open->count += process == TRACE_NOBODY || process != marking->open_process;
        open->until = MAX(open->until, mark.until);
        open->entry = open->entry == mark.entry ? open->entry : TRACE_NOBODY;
    } else {
        close_mark(marking);
        *open = mark;
    }
    marking->open_process = process;
}

static bool ends_mark(const TraceEvent *event, const Mark *mark)
{
    if (mark->until != NEVER)
        return false;
    if (mark->kind == MARK_DEPLOY)
        return (event->kind == TRACE_DEPLOY_ENDED || event->kind == TRACE_DEPLOY_BEGAN) &&
               event->entry == mark->entry;
    const bool is_of_network = mark->kind == MARK_NETWORK_CUT || mark->kind == MARK_NETWORK_SLOW;
    return event->consumer == mark->consumer &&
           event->kind == (is_of_network             ? TRACE_NETWORK_RESTORED
                           : mark->kind == MARK_SLOW ? TRACE_SPEED_RESTORED
                                                     : TRACE_RESUMED);
}

/* What ended before an excerpt began is no part of it after all. */
static void end_marks(Marking *marking, const TraceEvent *event)
{
    RunResult *result = marking->result;
    close_mark(marking);
    for (guint i = result->marks->len; i-- > 0;) {
        Mark *mark = &g_array_index(result->marks, Mark, i);
        MarkTally *tally = &result->mark_tallies[mark->kind];
        if (!ends_mark(event, mark))
            continue;
        mark->until = event->at;
        if (tally->first.at == mark->at && ends_mark(event, &tally->first))
            tally->first = *mark;
        const bool is_outside = result->lineup->is_excerpt && event->at < result->lineup->warmup;
        if (is_outside)
            tally->count--;
        else
            tally->longest = MAX(tally->longest, mark->until - mark->at);
        if (is_outside || is_only_counted(mark))
            g_array_remove_index(result->marks, i);
    }
}

void marking_event(Marking *marking, const TraceEvent *event)
{
    const TraceKind what = event->kind;
    if (what == TRACE_DEPLOY_ENDED || what == TRACE_DEPLOY_BEGAN || what == TRACE_NETWORK_RESTORED ||
        what == TRACE_SPEED_RESTORED || (what == TRACE_RESUMED && marking->has_open_pause))
        end_marks(marking, event);
    const MarkKind kind = kind_of_mark(marking, event);
    if (kind != NO_MARK)
        add_mark(marking, mark_of(marking->result->lineup, kind, event));
    marking->has_open_pause |= what == TRACE_PAUSED && event->length == NEVER;
    if (what == TRACE_POD_CREATED || what == TRACE_STARTED)
        marking->is_awaited[event->consumer] = what == TRACE_POD_CREATED;
}

/* No event tells of a burst. However often it comes, it takes no more than the room that is left. */
static void add_bursts(RunResult *result, const LineupBurst *burst)
{
    const Lineup *lineup = result->lineup;
    const Micros from = lineup->is_excerpt ? lineup->warmup : 0;
    const Micros first = micros_align_up(from - burst->length, burst->at, burst->every);
    if (first >= lineup->duration)
        return;
    const int64_t count = (lineup->duration - 1 - first) / burst->every + 1;
    Mark mark = {MARK_BURST,
                 first,
                 first + burst->length,
                 .consumer = TRACE_NOBODY,
                 .entry = TRACE_NOBODY,
                 .dependency = TRACE_NOBODY,
                 .topic = burst->topic,
                 .broker = TRACE_NOBODY,
                 .count = 1};
    MarkTally *tally = &result->mark_tallies[MARK_BURST];
    if (tally->count == 0 || first < tally->first.at)
        tally->first = mark;
    tally->count += count;
    tally->last_at = MAX(tally->last_at, first + (count - 1) * burst->every);
    tally->longest = MAX(tally->longest, burst->length);
    for (; mark.at < lineup->duration && result->marks->len < MOST_MARKS; mark.at += burst->every) {
        mark.until = mark.at + burst->length;
        g_array_append_val(result->marks, mark);
    }
    if (mark.at < lineup->duration)
        result->marked_until = MIN(result->marked_until, mark.at);
}

static int compare_marks(const void *a, const void *b)
{
    const Micros left = ((const Mark *)a)->at;
    const Micros right = ((const Mark *)b)->at;
    return (left > right) - (left < right);
}

void marking_finish(Marking *marking)
{
    const GArray *bursts = marking->result->lineup->bursts;
    close_mark(marking);
    for (guint i = 0; i < marking->result->marks->len && marking->has_open_pause; i++) {
        const Mark *mark = &g_array_index(marking->result->marks, Mark, i);
        Micros *longest = &marking->result->mark_tallies[mark->kind].longest;
        *longest = MAX(*longest, length_in_run(marking->result->lineup, mark));
    }
    for (guint i = 0; i < bursts->len; i++)
        add_bursts(marking->result, &g_array_index(bursts, LineupBurst, i));
    if (bursts->len > 0)
        g_array_sort(marking->result->marks, compare_marks);
    g_free(marking->is_awaited);
}
