#include "report/sequence/sequence.h"

#include "kafka/messages.h"
#include "observe/saved/event_line.h"
#include "report/sequence/notes.h"
#include "report/story/own_words.h"

enum { LATER_ROOM_FACTOR = 3, LEAST_BURST_DIVISOR = 20 };

typedef struct SequenceMember {
    PartitionList *share; /* that the latest generation gave it; may be NULL */
    PartitionList *claim; /* the share that it had last heard of when it asked to join; may be NULL */
    PartitionList *heard; /* the share that it has last heard of; may be NULL */
    int share_generation;
    int heard_generation;
    int epoch;        /* under the consumer protocol */
    bool owes_answer; /* it has taken or given up partitions, and has yet to tell the coordinator */
    bool is_pause_noted;
    guint last_step; /* one more than its place; 0 if it has none */
} SequenceMember;

typedef struct SequenceGroup {
    Assignor assignor;
    GHashTable
        *owners; /* in the generation that is being shared out, from a partition to its SequenceMember */
    bool is_doubled;
} SequenceGroup;

static void clear_step(void *step)
{
    g_free(((SequenceStep *)step)->text);
}

Sequence *sequence_new(const Lineup *lineup, Micros from, Micros to, guint most_steps)
{
    const Sequence sequence = {lineup,
                               from,
                               to,
                               most_steps,
                               g_array_new(FALSE, FALSE, sizeof(SequenceGap)),
                               g_array_new(FALSE, FALSE, sizeof(SequenceStep)),
                               NEVER,
                               g_new0(SequenceMember, (size_t)lineup->consumer_count),
                               g_new0(SequenceGroup, (size_t)lineup->group_count)};
    g_array_set_clear_func(sequence.steps, clear_step);
    for (int i = 0; i < lineup->group_count; i++)
        sequence.groups[i].owners = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    return g_memdup2(&sequence, sizeof sequence);
}

static void hold(PartitionList **place, const PartitionList *list)
{
    PartitionList *copy = list != NULL ? partition_list_copy(list->ids, list->count) : NULL;
    g_clear_pointer(place, partition_list_unref);
    *place = copy;
}

static void forget_shares(SequenceMember *member)
{
    hold(&member->share, NULL);
    hold(&member->claim, NULL);
    hold(&member->heard, NULL);
}

void sequence_free(Sequence *sequence)
{
    for (int i = 0; i < sequence->lineup->consumer_count; i++)
        forget_shares(&sequence->members[i]);
    for (int i = 0; i < sequence->lineup->group_count; i++)
        g_hash_table_unref(sequence->groups[i].owners);
    g_array_unref(sequence->steps);
    g_array_unref(sequence->gaps);
    g_free(sequence->members);
    g_free(sequence->groups);
    g_free(sequence);
}

/* A client that fails again and again has a refused request and a note for each time, so the two latest steps
 * of a lane are looked at. */
static SequenceStep *find_repeat(const Sequence *sequence, const SequenceStep *step)
{
    const guint last = step->consumer != TRACE_NOBODY ? sequence->members[step->consumer].last_step : 0;
    for (guint place = last; place > 0 && place + 2 > last && step->kind != STEP_REQUEST; place--) {
        SequenceStep *earlier = &g_array_index(sequence->steps, SequenceStep, place - 1);
        if (earlier->consumer != step->consumer ||
            (earlier->kind != STEP_ERROR && earlier->kind != STEP_TROUBLE))
            return NULL;
        if (g_str_equal(earlier->text, step->text) && step->at - earlier->at < MINUTE &&
            (step->kind == STEP_ERROR || place + 1 >= sequence->steps->len))
            return earlier;
    }
    return NULL;
}

/* A gap ends only once there is room for a good many steps, since a few would tell nothing. */
static bool make_room(Sequence *sequence, Micros now)
{
    GArray *gaps = sequence->gaps;
    SequenceGap *gap = gaps->len > 0 ? &g_array_index(gaps, SequenceGap, gaps->len - 1) : NULL;
    const bool is_in_gap = gap != NULL && gap->steps_before == sequence->steps->len;
    const double elapsed = (double)(now - sequence->from) / (double)MAX(sequence->to - sequence->from, 1);
    const guint needed = sequence->steps->len + (is_in_gap ? sequence->most_steps / LEAST_BURST_DIVISOR : 0);
    const bool has_room = needed < sequence->most_steps * (1 + LATER_ROOM_FACTOR * elapsed);
    if (!has_room && is_in_gap)
        gap->to = now;
    if (!has_room && !is_in_gap) {
        g_array_append_vals(gaps, &(SequenceGap){now, now, sequence->steps->len}, 1);
        sequence->full_at = MIN(sequence->full_at, now);
    }
    return has_room;
}

/* It takes `text` over, which may be NULL. */
static void add_step(Sequence *sequence, const TraceEvent *event, StepKind kind, char *text)
{
    const bool is_coordinators = saved_event_is_coordinators(event);
    const SequenceStep step = {event->at,
                               kind,
                               event->group,
                               is_coordinators ? TRACE_NOBODY : event->consumer,
                               is_coordinators ? event->consumer : TRACE_NOBODY,
                               1,
                               text};
    if (text == NULL || event->at < sequence->from) {
        g_free(text);
        return;
    }
    SequenceStep *repeat = find_repeat(sequence, &step);
    if (repeat == NULL && make_room(sequence, event->at)) {
        g_array_append_val(sequence->steps, step);
        if (step.consumer != TRACE_NOBODY)
            sequence->members[step.consumer].last_step = sequence->steps->len;
        return;
    }
    if (repeat != NULL)
        repeat->times++;
    g_free(text);
}

/* Only a sticky assignor heeds what a member had, so only then is that told. */
static char *describe_join(const Sequence *sequence, const TraceEvent *event, SequenceMember *member)
{
    const Assignor assignor = sequence->groups[event->group].assignor;
    hold(&member->claim, member->heard);
    if (partition_list_count(member->claim) == 0 ||
        (assignor != ASSIGNOR_STICKY && assignor != ASSIGNOR_COOPERATIVE_STICKY))
        return g_strdup("JoinGroup");
    g_autofree char *partitions = sequence_partitions(sequence->lineup, member->claim);
    return g_strdup_printf("JoinGroup (had %s in generation %d)", partitions, member->heard_generation);
}

static char *describe_request(const Sequence *sequence, const TraceEvent *event)
{
    SequenceMember *member = &sequence->members[event->consumer];
    if (event->api == API_JOIN_GROUP)
        return describe_join(sequence, event, member);
    if (event->api == API_SYNC_GROUP || event->api == API_LEAVE_GROUP)
        return g_strdup(api_name(event->api));
    if (event->api != API_CONSUMER_GROUP_HEARTBEAT)
        return NULL;
    const char *purpose = event->generation == EPOCH_JOINING  ? "join"
                          : event->generation < EPOCH_JOINING ? "leave"
                          : member->owes_answer               ? "done"
                                                              : NULL;
    member->owes_answer = false;
    return purpose != NULL ? g_strdup_printf("%s: %s", api_name(event->api), purpose) : NULL;
}

static char *describe_reply(const Sequence *sequence, const TraceEvent *event)
{
    SequenceMember *member = &sequence->members[event->consumer];
    if (event->api == API_FETCH || event->api == API_METADATA)
        return NULL;
    if (event->error != ERROR_NONE)
        return g_strdup_printf("%s: %s", api_name(event->api), error_code_name(event->error));
    if (event->api == API_JOIN_GROUP)
        return g_strdup_printf("generation %d", event->generation);
    if (event->api == API_SYNC_GROUP) {
        hold(&member->heard, member->share);
        member->heard_generation = member->share_generation;
        g_autofree char *partitions = sequence_partitions(sequence->lineup, member->share);
        return g_strdup_printf("its share: %s", partitions);
    }
    if (event->api != API_CONSUMER_GROUP_HEARTBEAT || event->generation <= 0 ||
        event->generation == member->epoch)
        return NULL;
    member->epoch = event->generation;
    return g_strdup_printf("epoch %d", event->generation);
}

static char *note_generation(Sequence *sequence, const TraceEvent *event)
{
    SequenceGroup *group = &sequence->groups[event->group];
    g_hash_table_remove_all(group->owners);
    *group = (SequenceGroup){event->assignor, group->owners, false};
    const char *plural = event->members == 1 ? "" : "s";
    if (event->members == 0)
        return g_strdup("the group is empty");
    if (event->leader < 0)
        return g_strdup_printf("new assignment %d, for %d member%s", event->generation, event->members,
                               plural);
    return g_strdup_printf("generation %d has %d member%s, and %s leads", event->generation, event->members,
                           plural, sequence->lineup->consumers[event->leader].name);
}

static char *describe_doubling(const Sequence *sequence, const SequenceGroup *group, int partition,
                               const SequenceMember *first, const SequenceMember *second)
{
    const Lineup *lineup = sequence->lineup;
    g_autofree char *name = lineup_partition_name(lineup, partition);
    const bool both_claim = first->claim != NULL && second->claim != NULL &&
                            partition_list_has(first->claim, partition) &&
                            partition_list_has(second->claim, partition);
    return g_strdup_printf("the leader's %s gives %s to BOTH %s and %s%s",
                           story_assignor(lineup, group->assignor), name,
                           lineup->consumers[MIN(first, second) - sequence->members].name,
                           lineup->consumers[MAX(first, second) - sequence->members].name,
                           both_claim ? ", since both say that they had it" : "");
}

/* Returns the note of the generation's first partition that has two owners, or NULL. */
static char *note_share(Sequence *sequence, const TraceEvent *event)
{
    SequenceMember *member = &sequence->members[event->consumer];
    SequenceGroup *group = &sequence->groups[event->group];
    hold(&member->share, event->partitions);
    member->share_generation = event->generation;
    for (int i = 0;
         i < partition_list_count(event->partitions) && !group->is_doubled && event->at >= sequence->from;
         i++) {
        const int *partition = &event->partitions->ids[i];
        const SequenceMember *owner = g_hash_table_lookup(group->owners, partition);
        group->is_doubled = owner != NULL && owner != member;
        if (group->is_doubled)
            return describe_doubling(sequence, group, *partition, owner, member);
        g_hash_table_insert(group->owners, g_memdup2(partition, sizeof *partition), member);
    }
    return NULL;
}

static void note_event(Sequence *sequence, const TraceEvent *event)
{
    StepKind kind = STEP_NOTE;
    char *text = sequence_note(sequence->lineup, event, &kind);
    SequenceMember *member = event->consumer >= 0 ? &sequence->members[event->consumer] : NULL;
    if (member != NULL && event->kind == TRACE_STARTED) {
        forget_shares(member);
        member->epoch = 0;
    }
    if (member != NULL && (event->kind == TRACE_ASSIGNED || event->kind == TRACE_REVOKED))
        member->owes_answer |= text != NULL;
    if (member != NULL && event->kind == TRACE_PAUSED)
        member->is_pause_noted |= text != NULL;
    if (member != NULL && event->kind == TRACE_RESUMED && member->is_pause_noted) {
        member->is_pause_noted = false;
        add_step(sequence, event, STEP_NOTE, g_strdup("wakes up"));
    }
    add_step(sequence, event, kind, text);
}

void sequence_event(Sequence *sequence, const TraceEvent *event)
{
    if (event->at > sequence->to)
        return;
    if (event->kind == TRACE_REQUEST)
        add_step(sequence, event, STEP_REQUEST, describe_request(sequence, event));
    else if (event->kind == TRACE_REPLY)
        add_step(sequence, event, event->error != ERROR_NONE ? STEP_ERROR : STEP_REPLY,
                 describe_reply(sequence, event));
    else if (event->kind == TRACE_GENERATION)
        add_step(sequence, event, STEP_NOTE, note_generation(sequence, event));
    else if (event->kind == TRACE_SHARE)
        add_step(sequence, event, STEP_TROUBLE, note_share(sequence, event));
    else
        note_event(sequence, event);
}
