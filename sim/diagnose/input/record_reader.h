/* Streams a log, plain or gzipped, in a buffer of fixed size, and cuts it into records. A record is a line, a
 * row of a CSV whose cells may hold line breaks, or an object in a JSON array. */
#pragma once

#include "diagnose/input/log_files.h"

#include <stdint.h>

typedef struct LogRecord {
    char *text; /* it ends with a NUL, and may hold others; the caller may change it */
    size_t length;
    int64_t line; /* on which it begins, from 1 */
} LogRecord;

/* The columns of a log that was exported as a CSV. */
typedef struct ExportColumns {
    GPtrArray *names; /* NULL if the log is no CSV */
    char separator;
} ExportColumns;

typedef struct RecordReader RecordReader;

/* It refuses an archive, and text in UTF-16. */
RecordReader *record_reader_open(const LogFile *file, GError **error);
void record_reader_free(RecordReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordReader, record_reader_free)

const ExportColumns *record_reader_columns(const RecordReader *reader);

/* Returns false at the end. A record lasts until the next call. `before` becomes the record before it, which
 * has no text if that has left the buffer. */
bool record_reader_next(RecordReader *reader, LogRecord *record, LogRecord *before);

/* A clause on why not all of the file could be read, or NULL. It is known once the end is reached. */
const char *record_reader_flaw(const RecordReader *reader);
