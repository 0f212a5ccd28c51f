/* The types of the values in a saved trace, and the names under which numbers that stand for things are
 * saved. */
#pragma once

#include "trace/lineup.h"
#include "trace/trace.h"

#include <cJSON.h>

typedef enum SavedType {
    /* An int or an enum, which is saved as a name of the lineup's. */
    SAVED_GROUP,
    SAVED_CONSUMER,
    SAVED_ENTRY,
    SAVED_DEPENDENCY,
    SAVED_TOPIC,
    SAVED_PARTITION,
    SAVED_LEADER, /* a consumer, or null for TRACE_SOMEBODY */
    /* An enum, which is saved as a fixed word. */
    SAVED_KIND,
    SAVED_CAUSE,
    SAVED_REASON,
    SAVED_API,
    SAVED_ASSIGNOR,
    SAVED_FRAMEWORK,
    SAVED_ERROR,  /* by Kafka's code */
    SAVED_THROWN, /* an error by the name that the application gets from its client, or else by Kafka's code
                   */

    /* The rest are no names. Beside each is its C type. */
    SAVED_INT,    /* int, not negative */
    SAVED_SIGNED, /* int */
    SAVED_COUNT,  /* int64_t, not negative */
    SAVED_TIME,   /* Micros, saved in seconds */
    SAVED_REAL,   /* double, not negative */
    SAVED_FLAG,   /* bool */
    SAVED_CLIENT, /* Release */
    SAVED_PART,   /* a struct that begins with `bool known`, saved as an object of its own fields if it is */
} SavedType;

/* What gives names their meaning. Writing needs no index. */
typedef struct SavedNames {
    const Lineup *lineup;
    Release client;                     /* whose names SAVED_THROWN goes by */
    GHashTable *index[SAVED_TOPIC + 1]; /* by type: from a name to its number */
} SavedNames;

/* Indexes the lineup's names for reading, and refuses one that is there twice. Clear it either way. */
bool saved_names_init(SavedNames *names, const Lineup *lineup, GError **error);
void saved_names_clear(SavedNames *names);

/* Finds the number that a name of that type stands for. It refuses NULL, which is what JSON that is no text
 * gives. */
bool saved_name_read(const SavedNames *names, SavedType type, const char *name, int *number, GError **error);

/* These two return new JSON. */
cJSON *saved_name_json(const SavedNames *names, SavedType type, int number);
cJSON *saved_partitions_json(const Lineup *lineup, const PartitionList *partitions);
