/* The table of kafka-consumer-groups --describe. */
#pragma once

#include "import/internal.h"

enum { UNKNOWN = -1 }; /* a dash */

typedef struct Row {
    const char *group; /* NULL in releases that print none */
    const char *topic; /* NULL for a member without partitions */
    const char *member;
    const InputFile *file;
    int line;
    int partition;
    int64_t end;
    int64_t lag;
    Micros time; /* of the last line above that holds just a date and time; 0 without one */
} Row;

/* Appends to a GArray of Row, whose strings are in the file's text. */
bool describe_read_rows(const InputFile *file, GArray *rows, GError **error);
