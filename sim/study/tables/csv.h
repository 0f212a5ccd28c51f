/* Writes CSV as in RFC 4180, a row a line. engine/csv_cell.h reads it. */
#pragma once

#include <glib.h>

/* Each of these appends a cell and a comma. Text that a spreadsheet would take for a formula gets a leading
 * apostrophe, and NaN is an empty cell. */
void csv_text(GString *row, const char *text);
void csv_number(GString *row, double number);

/* Turns the comma after the row's last cell into a line break. */
void csv_end_row(GString *row);
