/* Reads the cells of a CSV as RFC 4180 has them. */
#pragma once

#include <glib.h>

/* Puts the cell at `text` into `cell`, without its quotes. Returns where the next starts, or NULL after the
 * last of the line. A line break ends the line, even within quotes. */
const char *csv_read_cell(const char *text, char separator, GString *cell);

/* Does the same in a text that is one whole row, whose cells may hold line breaks. */
const char *csv_read_row_cell(const char *text, char separator, GString *cell);
