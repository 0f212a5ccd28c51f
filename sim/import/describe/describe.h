/* The tables of kafka-consumer-groups --describe: that of offsets, and that of --members. */
#pragma once

#include "import/internal.h"

enum { UNKNOWN = -1 }; /* a dash */

typedef struct Row {
    const char *group; /* NULL in releases that print none */
    const char *topic; /* NULL in a row that is only about a member */
    const char *member;
    const char *host;
    const char *client;
    const InputFile *file;
    int line;
    guint table; /* the same for all rows under one header */
    int partition;
    int64_t end;
    int64_t lag;
    bool is_uncommitted; /* then `lag` is the whole log */
    bool is_rebalancing; /* Kafka said so of its group, beside its table */
    Micros time;         /* of the last line above that holds just a date and time; 0 without one */

    bool lists_members;  /* its table is that of --members, which has those without partitions too */
    int partitions_held; /* in the one row of that table that is only about the member */
    bool is_static;
    bool has_epoch; /* only a member under the consumer protocol has one */
} Row;

/* Appends to a GArray of Row, whose strings last as long as the import. */
bool describe_read_rows(Import *import, const InputFile *file, GArray *rows, GError **error);

/* Takes out the rows of topics that the group is shown to have stopped reading. */
void describe_drop_abandoned_topics(Import *import, GArray *rows);

/* The row's topic, as a note may show it. */
const char *describe_topic_name(Import *import, const Row *row);

/* States the pods and threads, and what else the members show. The rows are those of one group, whose topics
 * have been stated. */
void describe_take_members(Import *import, const GArray *rows);
