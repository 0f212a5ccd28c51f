/* What an import has gathered so far. All the readers add to it. */
#pragma once

#include "engine/micros.h"
#include "import/core/origin.h"
#include "import/core/types.h"
#include "kafka/family.h"
#include "scenario/json/json.h"

enum {
    LIMIT_IMPORT_KEYS = 20000,
    LIMIT_KEY_LENGTH = 1000,
    LIMIT_IMPORT_TOPICS = 1000,
    LIMIT_VALUE_LENGTH = 4096, /* of a value that is read, once its placeholders are filled */
};

/* A time in which a JVM stopped all its threads. */
typedef struct GcPause {
    Micros at;
    Micros length;
    int process;
} GcPause;

struct Import {
    const ImportOptions *options;
    GStringChunk *strings;

    GPtrArray *files; /* of InputFile: those that were given, and then those that a manifest mounts */

    /* What has been spent of the limits. */
    size_t bytes;
    size_t settings_bytes;
    int key_count;
    int yaml_node_count;

    GTree *facts;            /* of Fact, by key */
    GArray *notes;           /* of ImportNote */
    GPtrArray *secrets;      /* the passwords and hosts seen so far, which no name may hold */
    GPtrArray *topics;       /* their names in the scenario */
    GHashTable *topic_names; /* from a topic's name in the files to its name in the scenario */
    GHashTable *topic_sizes; /* of TopicSize, by a topic's name in the files */
    GHashTable *field_homes; /* of FieldHome, by key */
    GArray *pauses;          /* of GcPause, to replay */

    Origin settings_file; /* where a setting that is absent belongs; its `file` is NULL if there is none */
    int settings_line;    /* of the consumer's first key in that file */
    const ClientFamily *family; /* the default one, until a file of properties shows another */
    Release bundled_client;     /* the one that comes with a known release of Spring; otherwise all zeros */
    const struct Framework *framework; /* NULL for the client's own files, and for Spring Boot's */
    GArray *consumers;                 /* of ImportConsumer: all those of the framework */
    GArray *passed_over;               /* of ImportNote: what looked like a consumer, and why it is none */
    GHashTable *homes; /* from a key of import_fix to the Origin at which the framework would read it */
    GHashTable *written_with_unit; /* the set of settings whose times the files write as "30s", so that a fix
                                      must too */
    bool group_flag_is_spent;      /* --group has chosen one of `consumers` */
    bool shows_groups;             /* there is a log or a table, among whose groups --group can choose */
    bool found_consumer;           /* there is something to make a scenario of, if only a workload */
    bool has_settings;             /* the files have a consumer's settings */
    bool guesses_kafka;            /* no key shows that the consumer reads Kafka, and not another broker */
    Origin
        inactive_consumer; /* of a consumer's key in a profile that is not active; its `file` may be NULL */
    const char *inactive_profile; /* the name of that profile, which is safe to show */
    bool has_objects;
    bool is_spring;
    bool has_workload;
    bool knows_variables; /* the files have the consumer's container, and so all the variables that it gets */

    cJSON *scenario; /* NULL until the import is finished */
};

/* Both return a copy that lasts as long as the import. import_keep gives NULL for NULL. */
const char *import_keep(Import *import, const char *text);
const char *import_format(Import *import, const char *format, ...) G_GNUC_PRINTF(2, 3);
