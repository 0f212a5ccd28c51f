/* Reads the rows of the tables of kafka-consumer-groups --describe: that of offsets, and that of --members.
 * Their columns vary by release, so the header decides. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"
#include "import/describe/times.h"

enum { NOT_SHOWN = -1 }; /* a number for which the table has a dash, or no column */

typedef struct DescribeRow {
    const char *group; /* NULL in releases that print none */
    const char *topic; /* NULL in a row that is only about a member */
    const char *member;
    const char *host;
    const char *client;
    const InputFile *file;
    int line;
    guint table; /* the index of the first row under its header */
    int partition;
    int64_t end;
    int64_t lag;
    bool is_uncommitted; /* the group has no offset there, and `lag` is the whole log */
    bool is_rebalancing; /* Kafka said so of its group, beside its table */
    SnapshotTime time;   /* of the last line above that holds just a date and time */

    bool lists_members;  /* its table is that of --members, which has those without partitions too */
    int partitions_held; /* in the one row of that table that is only about the member */
    bool is_static;
    bool has_epoch; /* only a member under the consumer protocol has one */
} DescribeRow;

/* Appends to a GArray of DescribeRow, whose strings last as long as the import. */
bool describe_read_rows(Import *import, const InputFile *file, GArray *rows, GError **error);
