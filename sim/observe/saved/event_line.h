/* One event as a JSON object. Each kind saves every field that trace.h gives it. */
#pragma once

#include "observe/saved/field.h"

/* Returns a new object. */
cJSON *saved_event_json(const Lineup *lineup, const TraceEvent *event);

/* Returns a new object with only what a person needs beside the event's time, kind, group and consumer. */
cJSON *saved_event_gist(const Lineup *lineup, const TraceEvent *event);

bool saved_event_is_coordinators(const TraceEvent *event);

/* Reads the events of one trace, in order. */
typedef struct EventReader {
    const SavedNames *names;
    Release *clients; /* by consumer: only its "started" event names its release */
    PartitionList *partitions;
    GArray *offsets;
} EventReader;

void event_reader_init(EventReader *reader, const SavedNames *names);
void event_reader_clear(EventReader *reader);

/* The event's lists are valid until the next call. Its partitions come sorted. */
bool event_reader_read(EventReader *reader, const cJSON *json, TraceEvent *event, GError **error);
