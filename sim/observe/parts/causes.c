#include "observe/parts/causes.h"

#include "kafka/behaviour.h"

void causes_init(Causes *causes, RunResult *result, const Ownership *ownership, const Operations *operations)
{
    *causes = (Causes){result, ownership, operations,
                       .consumers = g_new0(ConsumerHistory, (size_t)result->lineup->consumer_count)};
}

static Micros end_of(const Incident *incident)
{
    return incident->length < NEVER ? incident->at + incident->length : NEVER;
}

/* How much of the time between `from` and `now` the incident covers; negative if it lies outside. */
static Micros overlap(const Incident *incident, Micros from, Micros now)
{
    return incident->known ? MIN(end_of(incident), now) - MAX(incident->at, from) : -1;
}

/* The pause, network fault or batch that covers most of the time, if it covers over a quarter. A pause makes
 * the batch that it interrupts long too, so a batch must cover twice as much to take the blame. */
static Incident find_hindrance(const ConsumerHistory *history, Micros from, Micros now)
{
    const Incident *found = &history->pause;
    if (overlap(&history->network, from, now) > overlap(found, from, now))
        found = &history->network;
    if (overlap(&history->busy, from, now) > 2 * overlap(found, from, now))
        found = &history->busy;
    return 4 * overlap(found, from, now) > now - from ? *found : (Incident){0};
}

/* A process that has ended outranks all else. One that was only asked to stop has not ended. */
Incident causes_find_incident(const Causes *causes, int consumer, Micros from, Micros now)
{
    const ConsumerHistory *history = &causes->consumers[consumer];
    if (history->crash.known && history->crash.at >= from - SECOND)
        return history->crash;
    if (history->gone.known &&
        (history->gone_at >= from - SECOND || !causes->ownership->consumers[consumer].running))
        return history->gone;
    return find_hindrance(history, from, now);
}

Incident causes_incident_of(const Causes *causes, const TraceEvent *event)
{
    const bool is_busy = event->kind == TRACE_BUSY;
    return (Incident){.known = true,
                      .kind = event->kind,
                      .cause = event->cause,
                      .error = event->error,
                      .client = event->release,
                      .framework = event->framework,
                      .at = is_busy ? event->since : event->at,
                      .length = is_busy ? NEVER : event->length,
                      .records = event->records,
                      .factor = event->factor,
                      .dependency = event->dependency,
                      .idle_before_s = causes->ownership->groups[event->group].idle_s,
                      .operation = causes->operations->of_consumer[event->consumer]};
}

/* Whether the incident accounts for a whole session without heartbeats. They are due a third of a session
 * apart at most, and a client with a thread for them sends them however busy it is. */
static bool silences_heartbeats(const Incident *incident, Micros from, Micros now)
{
    if (incident->kind == TRACE_BUSY &&
        (!release_exists(incident->client) || behaviour_of_client(incident->client).has_heartbeat_thread))
        return false;
    return 3 * overlap(incident, from, now) >= 2 * (now - from);
}

static Incident find_root(const Causes *causes, const TraceEvent *event)
{
    const ConsumerHistory *history = &causes->consumers[event->consumer];
    /* Where the timeout is not known, only what was still going on when it ran out is taken for its cause. */
    const Micros from = event->at - (event->timeout != NEVER ? event->timeout : 1);
    if (event->kind == TRACE_POLL_TIMEOUT)
        return find_hindrance(history, from, event->at);
    if (event->cause == CAUSE_LEFT)
        return history->ending;
    const Incident found = causes_find_incident(causes, event->consumer, from, event->at);
    if (incident_ends_process(&found) || (found.known && event->cause != CAUSE_SESSION_EXPIRED))
        return found;
    /* A failover or a join phase starts sessions afresh, so a process may have ended long before its member
     * expires, and its successor may have troubles of its own by then. */
    if (history->gone_is_member && !silences_heartbeats(&found, from, event->at))
        return history->gone;
    return found;
}

static void note_departure(Causes *causes, const TraceEvent *event)
{
    ConsumerHistory *history = &causes->consumers[event->consumer];
    const bool poll_timeout = event->kind == TRACE_POLL_TIMEOUT;
    /* The LeaveGroup or the expiry that follows a poll timeout is the same departure. */
    if (!poll_timeout && history->departure.poll_timeout &&
        (causes->ownership->consumers[event->consumer].running || event->cause == CAUSE_LEFT)) {
        history->departure.cause = event->cause;
        return;
    }
    history->departure =
        (Departure){.cause = poll_timeout ? CAUSE_LEFT : event->cause,
                    .poll_timeout = poll_timeout,
                    .at = event->at,
                    .timeout = event->timeout,
                    .client = event->release,
                    .root = find_root(causes, event),
                    .failed_as_leader = history->failed_as_leader && event->cause == CAUSE_LEFT};
    history->failed_as_leader = false;
    history->gone_is_member &= !incident_ends_process(&history->departure.root);
    causes->result->expulsions += event->cause != CAUSE_LEFT;
}

/* One thread's fatal error stops the others of its process. */
static void note_fatal_error(Causes *causes, const TraceEvent *event)
{
    const Lineup *lineup = causes->result->lineup;
    const LineupProcess *process = &lineup->processes[lineup->consumers[event->consumer].process];
    const Ownership *ownership = causes->ownership;
    for (int consumer = process->first_consumer; consumer < process->first_consumer + process->consumer_count;
         consumer++) {
        Incident *ending = &causes->consumers[consumer].ending;
        if (!ending->known)
            *ending =
                (Incident){.known = true,
                           .kind = TRACE_STOPPING,
                           .at = event->at,
                           .idle_before_s = ownership->groups[ownership->consumers[consumer].group].idle_s};
    }
    causes->consumers[event->consumer].ending = causes_incident_of(causes, event);
}

static void note_process_end(ConsumerHistory *history, Incident why, Micros now)
{
    history->gone = why;
    history->gone_at = now;
    history->gone_is_member = history->departure.cause == CAUSE_NONE;
}

/* A short pause just after a long one does not explain what the long one caused, so the long one is kept. */
static Incident weightier_pause(Incident earlier, Incident later)
{
    return 4 * later.length >= earlier.length || later.at > end_of(&earlier) + earlier.length ? later
                                                                                              : earlier;
}

static void note_end_of_fault(Causes *causes, const TraceEvent *event)
{
    ConsumerHistory *history = &causes->consumers[event->consumer];
    const bool ends_pause = incident_is_ended_by(&history->pause, event);
    causes->ended_fault =
        ends_pause || event->kind == TRACE_NETWORK_RESTORED || event->kind == TRACE_SPEED_RESTORED;
    if (!causes->ended_fault)
        return;
    incident_note_end(&history->pause, event);
    incident_note_end(&history->network, event);
    incident_note_end(&history->departure.root, event);
    if (ends_pause)
        history->pause = weightier_pause(history->earlier_pause, history->pause);
}

static void note_pause_began(Causes *causes, const TraceEvent *event)
{
    ConsumerHistory *history = &causes->consumers[event->consumer];
    if (history->pause.length == NEVER)
        return; /* the consumer is still in that one */
    history->earlier_pause = history->pause;
    history->pause = weightier_pause(history->pause, causes_incident_of(causes, event));
}

/* A later word of the same absence from poll gives what the consumer is doing now, and its back-offs are
 * counted. The trace tells of an absence only once it is long, and until then the latest delays stand for the
 * consumer's.
 */
static void note_busy(Causes *causes, const TraceEvent *event)
{
    ConsumerHistory *history = &causes->consumers[event->consumer];
    const Incident before = history->busy;
    const bool goes_on = before.known && before.length == NEVER && before.at == event->since;
    const bool is_backoff = event->cause == CAUSE_BACKOFF;
    const bool adds_up = goes_on && is_backoff && before.cause == CAUSE_BACKOFF;
    Incident *busy = &history->busy;
    *busy = causes_incident_of(causes, event);
    busy->backoffs = (adds_up ? before.backoffs : 0) + is_backoff;
    busy->waited = MAX(adds_up ? before.waited : 0, event->length);
    busy->dependency = history->last_dependency;
    busy->idle_before_s = goes_on ? before.idle_before_s : busy->idle_before_s;
    if (!goes_on)
        history->delayed = history->last_delay_at >= event->since
                               ? micros_round(history->last_delay_share * (double)(event->at - event->since))
                               : 0;
    if (!goes_on && history->last_delay_at == event->at)
        history->delayed = MAX(history->delayed, history->last_delay);
}

static void note_delay(ConsumerHistory *history, const TraceEvent *event)
{
    history->delayed = MIN(history->delayed + event->length, NEVER / 4);
    history->last_delay = event->length;
    history->last_delay_at = event->at;
    history->last_delay_share =
        (double)event->length / (double)MAX(MAX(event->at - event->since, event->length), 1);
    history->last_dependency = event->dependency;
    if (history->busy.length == NEVER)
        history->busy.dependency = event->dependency;
}

static void weigh_delays(ConsumerHistory *history, Micros now)
{
    Incident *busy = &history->busy;
    if (busy->known && busy->length == NEVER)
        busy->delayed_share =
            (double)history->delayed / (double)MAX(MAX(now - busy->at, history->delayed), 1);
}

static void note_return_to_poll(ConsumerHistory *history, const TraceEvent *event)
{
    Incident *root = &history->departure.root;
    history->busy.length = event->length != NEVER ? event->length : event->at - history->busy.at;
    if (root->known && root->kind == TRACE_BUSY && root->length == NEVER) {
        root->length = history->busy.length;
        root->backoffs = root->cause == history->busy.cause ? history->busy.backoffs : root->backoffs;
        root->waited = root->cause == history->busy.cause ? history->busy.waited : root->waited;
    }
}

void causes_event(Causes *causes, const TraceEvent *event)
{
    causes->ended_fault = false;
    if (event->consumer == TRACE_NOBODY || event->group == TRACE_NOBODY)
        return;
    ConsumerHistory *history = &causes->consumers[event->consumer];
    note_end_of_fault(causes, event);
    weigh_delays(history, event->at);
    switch (event->kind) {
    case TRACE_STARTED:
        history->processes++;
        history->client = event->release;
        history->pause = history->busy = history->ending = (Incident){0};
        history->departure = (Departure){0};
        break;
    case TRACE_STOPPING:
        history->ending = causes_incident_of(causes, event);
        break;
    case TRACE_FATAL:
        note_fatal_error(causes, event);
        break;
    case TRACE_CRASHED:
        history->crash = causes_incident_of(causes, event);
        note_process_end(history, history->crash, event->at);
        break;
    case TRACE_CLOSED:
        note_process_end(history, history->ending, event->at);
        break;
    case TRACE_MEMBER_REPLACED:
        history->gone_is_member = false;
        break;
    case TRACE_PAUSED:
        note_pause_began(causes, event);
        break;
    case TRACE_NETWORK_CUT:
    case TRACE_NETWORK_SLOW:
        history->network = causes_incident_of(causes, event);
        break;
    case TRACE_BUSY:
        note_busy(causes, event);
        break;
    case TRACE_DEPENDENCY_DELAYED:
        note_delay(history, event);
        break;
    case TRACE_BUSY_ENDED:
        note_return_to_poll(history, event);
        break;
    case TRACE_MEMBER_REMOVED:
    case TRACE_POLL_TIMEOUT:
        note_departure(causes, event);
        break;
    case TRACE_CLIENT_ERROR:
        history->failed_as_leader = event->error == ERROR_UNREADABLE_SUBSCRIPTION;
        break;
    case TRACE_JOINING:
        history->fetch_wait = event->length;
        break;
    case TRACE_ASSIGNED:
        history->failed_as_leader = false;
        history->departure = (Departure){0};
        break;
    default:
        break;
    }
}

void causes_finish(Causes *causes)
{
    Mishap *busiest = &causes->result->busy_at_end;
    for (int consumer = 0; consumer < causes->result->lineup->consumer_count; consumer++) {
        const ConsumerHolding *holding = &causes->ownership->consumers[consumer];
        weigh_delays(&causes->consumers[consumer], causes->result->lineup->duration);
        const Incident *busy = &causes->consumers[consumer].busy;
        if (holding->running && busy->known && busy->length == NEVER &&
            (!busiest->incident.known || busy->at < busiest->incident.at))
            *busiest = (Mishap){*busy, holding->group, consumer, .consumers = 1};
    }
    g_free(causes->consumers);
}
