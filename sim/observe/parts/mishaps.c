#include "observe/parts/mishaps.h"

/* A shorter fault does not account for a spell. */
#define LEAST_MISHAP (LONG_SPELL / 4)

/* A record that was already waiting when a fault struck begins the spell a little before it. */
#define SAME_MOMENT (5 * SECOND)

void mishaps_init(Mishaps *mishaps, const Lineup *lineup, const Causes *causes)
{
    *mishaps = (Mishaps){.lineup = lineup, .causes = causes};
}

/* How long a fault holds records up, as far as that is known so far; 0 for any other event. */
static Micros reach_of(const Incident *incident)
{
    switch (incident->kind) {
    case TRACE_PAUSED:
    case TRACE_STALLED:
    case TRACE_SLOWED:
    case TRACE_NETWORK_CUT:
    case TRACE_NETWORK_SLOW:
    case TRACE_FAILING:
    case TRACE_ATTEMPT_FAILED:
    case TRACE_DEPENDENCY_FAILING:
    case TRACE_DEPENDENCY_SLOWED:
        return incident->length;
    case TRACE_BUSY_ENDED:
        return incident->cause != CAUSE_BATCH ? incident->length : 0;
    case TRACE_CRASHED:
    case TRACE_STOPPING:
    case TRACE_FATAL:
    case TRACE_PARTITIONS_ADDED:
    case TRACE_TOPIC_CREATED:
        return LONG_SPELL;
    case TRACE_BROKER_CRASHED:
    case TRACE_BROKER_STOPPED:
        return MAX(incident->length, LONG_SPELL);
    default:
        return 0;
    }
}

/* Other brokers soon take over from one that is down. The loss of the last lasts until one is back. */
static void count_brokers(Mishaps *mishaps, const TraceEvent *event)
{
    const int brokers = mishaps->lineup->brokers;
    if (brokers == 0)
        return;
    if (event->kind == TRACE_BROKER_CRASHED || event->kind == TRACE_BROKER_STOPPED) {
        if (++mishaps->brokers_down == brokers)
            mishaps->last_broker_lost = mishaps->count - 1;
    } else if (event->kind == TRACE_BROKER_STARTED && mishaps->brokers_down-- == brokers &&
               mishaps->count - mishaps->last_broker_lost <= MOST_MISHAPS) {
        Incident *loss = &mishaps->latest[mishaps->last_broker_lost % MOST_MISHAPS].incident;
        loss->length = event->at - loss->at;
    }
}

static void remember(Mishaps *mishaps, const TraceEvent *event)
{
    /* Most events of a service with a young GC are the two ends of a short pause. */
    if (event->kind == TRACE_RESUMED || (event->kind == TRACE_PAUSED && event->length < LEAST_MISHAP))
        return;
    const bool is_of_dependency =
        event->kind == TRACE_DEPENDENCY_FAILING || event->kind == TRACE_DEPENDENCY_SLOWED;
    Incident incident = {.known = true, .at = event->at};
    if (is_of_dependency)
        incident = (Incident){.known = true,
                              .at = event->at,
                              .length = event->length,
                              .factor = event->factor,
                              .dependency = event->dependency};
    if (event->consumer != TRACE_NOBODY && event->group != TRACE_NOBODY)
        incident = event->kind == TRACE_BUSY_ENDED ? mishaps->causes->consumers[event->consumer].busy
                                                   : causes_incident_of(mishaps->causes, event);
    incident.kind = event->kind;
    if (reach_of(&incident) < LEAST_MISHAP)
        return;
    Mishap *last = &mishaps->latest[(mishaps->count + MOST_MISHAPS - 1) % MOST_MISHAPS];
    if (last->incident.known && last->incident.kind == event->kind && last->incident.at == incident.at &&
        last->group == event->group && !is_of_dependency)
        last->consumers++;
    else
        mishaps->latest[mishaps->count++ % MOST_MISHAPS] =
            (Mishap){incident, event->group, event->consumer, .consumers = 1, .broker = event->broker};
}

static void end_mishaps(Mishaps *mishaps, const TraceEvent *event)
{
    for (int i = 0; i < MOST_MISHAPS; i++)
        if (mishaps->latest[i].consumer == event->consumer)
            incident_note_end(&mishaps->latest[i].incident, event);
}

/* A back-off lasts no longer than its process. */
static void cut_backoffs(Mishaps *mishaps, const TraceEvent *event)
{
    for (Mishap *mishap = mishaps->latest; mishap < mishaps->latest + MOST_MISHAPS; mishap++)
        if (mishap->consumer == event->consumer && mishap->consumers == 1 &&
            mishap->incident.kind == TRACE_ATTEMPT_FAILED)
            mishap->incident.length = MIN(mishap->incident.length, event->at - mishap->incident.at);
}

void mishaps_event(Mishaps *mishaps, const TraceEvent *event)
{
    if (event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED || event->kind == TRACE_BACKOFF_CUT)
        cut_backoffs(mishaps, event);
    if (mishaps->causes->ended_fault)
        end_mishaps(mishaps, event);
    remember(mishaps, event);
    count_brokers(mishaps, event);
}

Mishap mishaps_find_cause(const Mishaps *mishaps, int group, Micros from)
{
    Mishap cause = {0};
    Micros best = 0;
    for (int64_t i = MAX(mishaps->count - MOST_MISHAPS, 0); i < mishaps->count; i++) {
        const Mishap *mishap = &mishaps->latest[i % MOST_MISHAPS];
        const Micros at = mishap->incident.at;
        const Micros covered = MIN(at + reach_of(&mishap->incident), from + LONG_SPELL) - MAX(at, from);
        const Micros score = covered + (at <= from + SAME_MOMENT ? LONG_SPELL : 0);
        if (covered >= LEAST_MISHAP && score > best &&
            (mishap->group == TRACE_NOBODY || mishap->group == group)) {
            cause = *mishap;
            best = score;
        }
    }
    return cause;
}
