/* For each kind of event, whom it names and which keys it has in a saved trace. Keys are only ever added. */
#pragma once

#include "observe/saved/field.h"

typedef enum EventSubject {
    OF_CONSUMER, /* it names a group and a consumer, which reports it */
    OF_POD,      /* it names a group and a consumer */
    OF_MEMBER,   /* the coordinator reports it, and it names a group and a consumer */
    OF_GROUP,    /* the coordinator reports it, and it names a group and perhaps a consumer */
    OF_CLUSTER,  /* it names neither */
    OF_SCRIPT,   /* it names no group, and perhaps a consumer */
} EventSubject;

typedef enum EventList { LISTS_NOTHING, LISTS_PARTITIONS, LISTS_OFFSETS } EventList;

typedef struct EventFormat {
    EventSubject subject;
    EventList list;
    SavedField gist[6];    /* what --verbose shows, in its order */
    SavedField details[3]; /* the rest */
} EventFormat;

/* The format that reads every event of the kind. */
const EventFormat *event_format_of_kind(TraceKind kind);

/* The format that writes this event, which may leave out what means nothing for it. */
const EventFormat *event_format_of(const TraceEvent *event);
