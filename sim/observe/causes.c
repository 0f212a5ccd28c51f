/* Remembers what last befell each consumer, so that a removal or a late join can be traced to its root. */
#include "observe/internal.h"

static Micros end_of(const Incident *incident)
{
    return incident->length < NEVER ? incident->at + incident->length : NEVER;
}

static Micros overlap(const Incident *incident, Micros from, Micros now)
{
    return incident->known ? MIN(end_of(incident), now) - MAX(incident->at, from) : -1;
}

/* The one that covers most of the stretch. A frozen process outranks its own batch. */
static Incident find_hindrance(const ConsumerView *view, Micros from, Micros now)
{
    const Incident *found = &view->frozen;
    if (overlap(&view->cut, from, now) > overlap(found, from, now))
        found = &view->cut;
    if (overlap(&view->away, from, now) > 2 * overlap(found, from, now))
        found = &view->away;
    return 4 * overlap(found, from, now) > now - from ? *found : (Incident){0};
}

/* A process that has ended outranks all else. One that was only asked to stop has not ended. */
Incident causes_find_incident(const Observer *observer, int consumer, Micros from, Micros now)
{
    const ConsumerView *view = &observer->consumers[consumer];
    if (view->crash.known && view->crash.at >= from - SECOND)
        return view->crash;
    if (view->gone.known && (view->gone_at >= from - SECOND || !view->running))
        return view->gone;
    return find_hindrance(view, from, now);
}

Incident causes_incident_of(const Observer *observer, const TraceEvent *event)
{
    const bool is_busy = event->kind == TRACE_BUSY;
    return (Incident){.known = true,
                      .kind = event->kind,
                      .cause = event->cause,
                      .error = event->error,
                      .client = event->release,
                      .at = is_busy ? event->since : event->at,
                      .length = is_busy ? NEVER : event->length,
                      .records = event->count,
                      .factor = event->factor,
                      .idle_before_s = observer->groups[event->group].idle_s,
                      .operation = observer->consumers[event->consumer].operation};
}

/* Whether the incident accounts for a whole session without heartbeats. They are due a third of a session
 * apart at most, and a client with a thread for them sends them however busy it is. */
static bool silences_heartbeats(const TraceEvent *expiry, const Incident *incident)
{
    if (incident->kind == TRACE_BUSY && behaviour_of_client(incident->client).has_heartbeat_thread)
        return false;
    return 3 * overlap(incident, expiry->at - expiry->length, expiry->at) >= 2 * expiry->length;
}

static Incident find_root(const Observer *observer, const TraceEvent *event)
{
    const ConsumerView *view = &observer->consumers[event->consumer];
    const Micros from = event->at - event->length;
    if (event->kind == TRACE_POLL_TIMEOUT)
        return find_hindrance(view, from, event->at);
    if (event->cause == CAUSE_LEFT)
        return view->ending;
    const Incident found = causes_find_incident(observer, event->consumer, from, event->at);
    if (incident_ends_process(&found) || (found.known && event->cause != CAUSE_SESSION_EXPIRED))
        return found;
    /* A failover or a join phase starts sessions afresh, so a process may have ended long before its member
     * expires, and its successor may have troubles of its own by then. */
    if (view->gone_is_member && !silences_heartbeats(event, &found))
        return view->gone;
    return found;
}

static void note_departure(Observer *observer, const TraceEvent *event)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    const bool poll_timeout = event->kind == TRACE_POLL_TIMEOUT;
    /* The LeaveGroup or the expiry that follows a poll timeout is the same departure. */
    if (!poll_timeout && view->departure.poll_timeout && (view->running || event->cause == CAUSE_LEFT)) {
        view->departure.cause = event->cause;
        return;
    }
    view->departure = (Departure){.cause = poll_timeout ? CAUSE_LEFT : event->cause,
                                  .poll_timeout = poll_timeout,
                                  .at = event->at,
                                  .timeout = event->length,
                                  .root = find_root(observer, event)};
    view->gone_is_member &= !incident_ends_process(&view->departure.root);
    observer->result->expulsions += event->cause != CAUSE_LEFT;
}

/* One thread's fatal error stops the others of its process. */
static void remember_fatal_error(Observer *observer, const TraceEvent *event)
{
    const ProcessSpec *process = scenario_process_of(observer->scenario, event->consumer);
    for (int thread = 0; thread < process->entry->threads; thread++) {
        ConsumerView *view = &observer->consumers[process->first_consumer + thread];
        if (!view->ending.known)
            view->ending = (Incident){.known = true,
                                      .kind = TRACE_STOPPING,
                                      .at = event->at,
                                      .idle_before_s = observer->groups[view->group].idle_s};
    }
    observer->consumers[event->consumer].ending = causes_incident_of(observer, event);
}

static void note_end(ConsumerView *view, Incident why, Micros now)
{
    view->gone = why;
    view->gone_at = now;
    view->gone_is_member = view->departure.cause == CAUSE_NONE;
}

void causes_event(Observer *observer, const TraceEvent *event)
{
    if (event->consumer == TRACE_NOBODY || event->group == TRACE_NOBODY)
        return;
    ConsumerView *view = &observer->consumers[event->consumer];
    switch (event->kind) {
    case TRACE_STARTED:
        view->lives++;
        view->frozen = view->away = view->ending = (Incident){0};
        view->departure = (Departure){0};
        break;
    case TRACE_STOPPING:
        view->ending = causes_incident_of(observer, event);
        break;
    case TRACE_FATAL:
        remember_fatal_error(observer, event);
        break;
    case TRACE_CRASHED:
        view->crash = causes_incident_of(observer, event);
        note_end(view, view->crash, event->at);
        break;
    case TRACE_CLOSED:
        note_end(view, view->ending, event->at);
        break;
    case TRACE_MEMBER_REPLACED:
        view->gone_is_member = false;
        break;
    case TRACE_PAUSED:
        /* A short pause just after a long one does not explain what the long one caused. */
        if (4 * event->length >= view->frozen.length ||
            event->at > end_of(&view->frozen) + view->frozen.length)
            view->frozen = causes_incident_of(observer, event);
        break;
    case TRACE_NETWORK_CUT:
    case TRACE_NETWORK_SLOW:
        view->cut = causes_incident_of(observer, event);
        break;
    case TRACE_BUSY:
        view->away = causes_incident_of(observer, event);
        break;
    case TRACE_BUSY_ENDED:
        view->away.length = event->length;
        if (view->departure.root.known && view->departure.root.kind == TRACE_BUSY &&
            view->departure.root.length == NEVER)
            view->departure.root.length = event->length;
        break;
    case TRACE_MEMBER_REMOVED:
    case TRACE_POLL_TIMEOUT:
        note_departure(observer, event);
        break;
    case TRACE_ASSIGNED:
        view->departure = (Departure){0};
        break;
    default:
        break;
    }
}

void causes_finish(Observer *observer)
{
    Mishap *busiest = &observer->result->busy_at_end;
    for (int consumer = 0; consumer < observer->scenario->consumer_count; consumer++) {
        const ConsumerView *view = &observer->consumers[consumer];
        if (view->running && view->away.known && view->away.length == NEVER &&
            (!busiest->incident.known || view->away.at < busiest->incident.at))
            *busiest = (Mishap){view->away, view->group, consumer, .consumers = 1};
    }
}
