/* Reads the outcomes of saved runs. It finds columns by name, so it reads the files of releases that had
 * fewer or more metrics. */
#pragma once

#include "study/outcome.h"

typedef struct OutcomeReader OutcomeReader;

/* `header` starts at the first column of an outcome, and `is_own` says that this release wrote it. */
OutcomeReader *outcome_reader_new(const char *header, bool is_own, GError **error);
void outcome_reader_free(OutcomeReader *reader);

/* The outcome's texts last until the next call. */
bool outcome_reader_parse(OutcomeReader *reader, const char *cells, Outcome *outcome, GError **error);

/* Reads a cell that ends at a comma, without the blanks that an editor may have put around it. Returns where
 * the next starts, or NULL after the last of the line. */
const char *csv_read_trimmed(const char *text, GString *cell);
