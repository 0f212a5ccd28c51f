/* Reads the cells of a CSV as RFC 4180 has them, except that a cell cannot hold a line break. */
#pragma once

#include <glib.h>

/* Puts the cell at `text` into `cell`, without its quotes. Returns where the next starts, or NULL after the
 * last of the line. */
const char *csv_read_cell(const char *text, char separator, GString *cell);
