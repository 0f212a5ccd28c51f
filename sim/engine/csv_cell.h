/* Reads CSV as in RFC 4180, a row a line. */
#pragma once

#include <glib.h>

/* Puts the cell at `text` into `cell`, without its quotes. Returns where the next starts, or NULL after the
 * last of the line. */
const char *csv_read_cell(const char *text, char separator, GString *cell);
