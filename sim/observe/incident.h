/* What befalls consumers and brokers, and the stretches of trouble that follow. */
#pragma once

#include "trace/trace.h"

/* Operations, which are deploys and changes of size, are numbered from 1. */
enum { NO_OPERATION = 0 };

/* Something that kept a consumer from its duties: a pause, a cut, a long batch, the end of its process. */
typedef struct Incident {
    bool known; /* all zeros stand for no incident */
    TraceKind kind;
    TraceCause cause;
    KafkaError error;
    Release client;
    FrameworkKind framework; /* that met a fatal error */
    Micros at;
    Micros length;   /* NEVER until its end is known */
    int64_t records; /* of a batch; negative if their number is not known */
    double factor;   /* of a slowdown */
    /* These say what a consumer that was away from poll waited for, as far as that is known. */
    int backoffs;
    Micros waited;        /* the longest of those, or else its flush or its sleep between polls */
    int dependency;       /* that delayed it; also the one that failed or was slow */
    double delayed_share; /* of its time away, by that dependency */

    double idle_before_s; /* its group's idle partition-seconds up to then */
    int operation;        /* the one that was bringing or removing its pod */
} Incident;

static inline bool incident_ends_process(const Incident *incident)
{
    return incident->known && (incident->kind == TRACE_CRASHED || incident->kind == TRACE_STOPPING ||
                               incident->kind == TRACE_FATAL);
}

/* Whether the incident is a fault without a length so far, and this event of the same consumer ends it. */
static inline bool incident_is_ended_by(const Incident *incident, const TraceEvent *event)
{
    if (!incident->known || incident->length != NEVER)
        return false;
    if (incident->kind == TRACE_PAUSED)
        return event->kind == TRACE_RESUMED || event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED;
    if (incident->kind == TRACE_NETWORK_CUT || incident->kind == TRACE_NETWORK_SLOW)
        return event->kind == TRACE_NETWORK_RESTORED;
    return incident->kind == TRACE_SLOWED && event->kind == TRACE_SPEED_RESTORED;
}

/* Gives the incident its length, if the event ends it. */
static inline void incident_note_end(Incident *incident, const TraceEvent *event)
{
    if (incident_is_ended_by(incident, event))
        incident->length = event->at - incident->at;
}

/* An incident together with those whom it befell. */
typedef struct Mishap {
    Incident incident;
    int group;     /* TRACE_NOBODY if it befell the cluster */
    int consumer;  /* the first of them, or TRACE_NOBODY */
    int consumers; /* how many it befell at that moment */
    int broker;
} Mishap;

/* Whether it keeps running consumers from their brokers. */
static inline bool mishap_cuts_off(const Mishap *mishap)
{
    const TraceKind kind = mishap->incident.kind;
    return kind == TRACE_NETWORK_CUT || kind == TRACE_BROKER_CRASHED || kind == TRACE_BROKER_STOPPED;
}

/* Under default settings, a group replaces a crashed member in less than this. */
#define LONG_SPELL MINUTE

/* A group without any running process is in an outage after this, much sooner than one that lacks a member.
 */
#define LEAST_BLACKOUT (10 * SECOND)

/* A stretch of a run in which some partitions were in one kind of trouble. */
typedef struct Spell {
    bool known; /* all zeros stand for no spell */
    Micros from;
    Micros until;
    Micros worst; /* the longest that one partition had no consumer, or that one record took */
    int group_partitions;
    Mishap cause; /* the fault that it followed, if its incident is known */
    /* What the traffic did, where that may explain it. Each is 0 without the accounts of records. */
    double backlog;     /* the records that were there at time 0, if it began then */
    double rate_before; /* records a second, on average from time 0 until it began */
    double peak_rate;   /* records a second, in the busiest hundredth of it */
} Spell;

static inline bool spells_overlap(const Spell *a, const Spell *b)
{
    return a->known && b->known && a->from <= b->until && b->from <= a->until;
}
