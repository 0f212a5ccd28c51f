#include "observe/parts/states.h"

void states_init(States *states, RunResult *result, const Ownership *ownership, const Causes *causes)
{
    const int rows = result->timeline != NULL ? result->lineup->consumer_count : 0;
    *states = (States){result->timeline, ownership, causes, g_new0(ConsumerActivity, (size_t)rows)};
}

/* The removal of a member that an earlier process left behind says nothing of the present one. */
static bool is_expelled(const Departure *departure)
{
    return departure->cause != CAUSE_NONE && !incident_ends_process(&departure->root);
}

static ConsumerState state_of(const States *states, int consumer)
{
    const ConsumerHolding *holding = &states->ownership->consumers[consumer];
    const ConsumerActivity *activity = &states->consumers[consumer];
    /* A trace without topics does not say who holds what, so nobody in it is shown as spare. */
    const bool holds = holding->held->count > 0 || states->ownership->lineup->partition_count == 0;
    if (!holding->running || holding->paused)
        return holding->running ? STATE_PAUSED : STATE_DOWN;
    if (is_expelled(&states->causes->consumers[consumer].departure) && holds)
        return STATE_EXPELLED;
    if (activity->busy || activity->joining)
        return activity->busy ? STATE_BUSY : STATE_JOINING;
    return holds ? STATE_READING : STATE_SPARE;
}

static void draw_state(const States *states, int consumer, Micros now)
{
    const ConsumerActivity *activity = &states->consumers[consumer];
    const bool is_cut_off =
        activity->cut_until > now && activity->state != STATE_DOWN && activity->state != STATE_PAUSED;
    const bool is_retrying =
        activity->retrying_until > now && activity->state != STATE_DOWN && activity->state <= STATE_BUSY;
    const ConsumerState state = is_cut_off ? STATE_CUT_OFF : is_retrying ? STATE_RETRYING : activity->state;
    timeline_set(states->timeline, &states->timeline->consumers, consumer, (int32_t)state, now);
    stretches_set(states->timeline->states, consumer, state, now);
}

/* No event marks the end of a back-off, or of a cut whose length was known, so those ends are drawn at the
 * consumer's next event. A back-off may outlast a cut, and shows again then. */
static void draw_known_ends(const States *states, int consumer, Micros now)
{
    const ConsumerActivity *activity = &states->consumers[consumer];
    const int32_t *present = &states->timeline->consumers.present[consumer];
    if (activity->cut_until <= now && *present == STATE_CUT_OFF)
        draw_state(states, consumer, activity->cut_until);
    if (activity->retrying_until <= now && *present == STATE_RETRYING)
        draw_state(states, consumer, activity->retrying_until);
}

void states_event(States *states, const TraceEvent *event)
{
    const TraceKind kind = event->kind;
    if (states->timeline != NULL && kind == TRACE_GENERATION && event->members > 0)
        timeline_note_generation(states->timeline, event->generation, event->at);
    if (states->timeline == NULL || event->consumer == TRACE_NOBODY)
        return;
    ConsumerActivity *activity = &states->consumers[event->consumer];
    draw_known_ends(states, event->consumer, event->at);
    if (kind == TRACE_STARTED || kind == TRACE_JOINING || kind == TRACE_ASSIGNED)
        activity->joining = kind != TRACE_ASSIGNED;
    if (kind == TRACE_STARTED || kind == TRACE_BUSY || kind == TRACE_BUSY_ENDED)
        activity->busy = kind == TRACE_BUSY;
    if (kind == TRACE_STARTED || kind == TRACE_ATTEMPT_FAILED)
        activity->retrying_until = kind == TRACE_STARTED ? 0 : event->at + event->length;
    if (kind == TRACE_BACKOFF_CUT)
        activity->retrying_until = event->at;
    if (kind == TRACE_NETWORK_CUT)
        activity->cut_until = MAX(activity->cut_until, event->at + event->length);
    if (kind == TRACE_NETWORK_RESTORED)
        activity->cut_until = MIN(activity->cut_until, event->at);
    activity->state = state_of(states, event->consumer);
    draw_state(states, event->consumer, event->at);
}

void states_finish(States *states)
{
    Timeline *timeline = states->timeline;
    if (timeline == NULL)
        return;
    for (int consumer = 0; consumer < timeline->consumers.items; consumer++)
        draw_known_ends(states, consumer, states->ownership->lineup->duration);
    timeline_finish(timeline);
    g_free(states->consumers);
}
