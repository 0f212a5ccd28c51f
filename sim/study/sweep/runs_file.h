/* A sweep's runs.csv. Rows are appended in order as runs end, so the file is also the record of how far the
 * sweep has come. A last line without its line break was cut short, and does not count. */
#pragma once

#include "study/sweep/outcome_reader.h"
#include "study/sweep/sweep.h"

#include <stdio.h>

#define RUNS_FILE "runs.csv"

typedef struct RunsFile {
    const Sweep *sweep;
    char *path;
    FILE *file;
    char *header; /* NULL while the file has none */
    bool is_own;  /* this release played its runs */
    OutcomeReader *reader;
    char *line;          /* the row last read, ending in a bare line feed */
    const char *results; /* the part of it after the keys and the seed */
    int64_t line_number;
    bool is_torn; /* the last line has no line break */
    GString *scratch;
    int64_t rows;  /* read or written since the last rewind */
    int64_t bytes; /* of the header and those rows */
} RunsFile;

/* For writing, the file is made if absent and locked against other processes. */
RunsFile *runs_file_open(const Sweep *sweep, const char *folder, bool for_writing, GError **error);
void runs_file_close(RunsFile *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunsFile, runs_file_close)

/* Goes to the first row. */
bool runs_file_rewind(RunsFile *runs, GError **error);

/* Reads the next run. It returns false at the end, and with an error for a row that is not the one that
 * belongs there. */
bool runs_file_next(RunsFile *runs, Outcome *outcome, GError **error);

/* Reads to the end, checking every row. */
bool runs_file_check(RunsFile *runs, GError **error);

/* Call it after runs_file_check. A last line without its line break is dropped when appending begins, so one
 * that is not the start of the next row, or of `header`, is refused. */
bool runs_file_check_torn_line(RunsFile *runs, const char *header, GError **error);

/* Returns the header that this release writes. */
char *runs_file_header(const Sweep *sweep);

/* Drops whatever follows the rows read, and writes `header` if there is none. */
bool runs_file_begin_appending(RunsFile *runs, const char *header, GError **error);
bool runs_file_append(RunsFile *runs, const Outcome *outcome, GError **error);

/* Appends the row that was last read from another file. It is buffered until runs_file_flush. */
void runs_file_append_copy(RunsFile *runs, const RunsFile *from);
bool runs_file_flush(RunsFile *runs, GError **error);
