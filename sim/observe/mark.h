/* What was done to a group from outside: faults, slowdowns, bursts, deploys and scalings. */
#pragma once

#include "trace/trace.h"

typedef enum MarkKind {
    MARK_PAUSE,
    MARK_STALL,
    MARK_SLOW,
    MARK_FAIL,
    MARK_CRASH,
    MARK_STOP,
    MARK_START,
    MARK_NETWORK_CUT,
    MARK_NETWORK_SLOW,
    MARK_ADD_PARTITIONS,
    MARK_CREATE_TOPIC,
    MARK_BROKER_CRASH,
    MARK_BROKER_STOP,
    MARK_BROKER_START,
    MARK_BROKER_ROLL,
    MARK_ELECT_LEADERS,
    MARK_NODE_LOSS,
    MARK_SPOT_NOTICE,
    MARK_ZONE_LOSS,
    MARK_DEPLOY,
    MARK_CANARY,
    MARK_ROLLBACK,
    MARK_SCALE,
    MARK_AUTOSCALE,
    MARK_BURST,
    MARK_GC,
    MARK_KIND_COUNT,
} MarkKind;

/* What befalls several at one moment is one mark. */
typedef struct Mark {
    MarkKind kind;
    Micros at;
    Micros until; /* `at` for what takes no time; NEVER for what had not ended when the trace did */
    /* Whom it befell. Each is TRACE_NOBODY if it does not apply. */
    int consumer; /* the first of them */
    int entry;    /* only if all are of one */
    int dependency;
    int topic;
    int broker;    /* the first of them */
    int count;     /* of the pods or the brokers */
    int size;      /* the pods after a scaling, or the partitions of the topic */
    double factor; /* of a slowdown; 0 if it is not known */
} Mark;

/* All the marks of one kind, however many there are. */
typedef struct MarkTally {
    int64_t count;
    Mark first;
    Micros last_at;
    Micros longest; /* as far as it lies in the run */
} MarkTally;

/* The word that a scenario has for it, such as "network_cut". */
const char *mark_word(MarkKind kind);
