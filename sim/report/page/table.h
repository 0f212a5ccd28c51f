/* A table of text, filled cell by cell, for a page to show. Its first row is the heading, and sets the
 * number of columns. */
#pragma once

#include <glib.h>

typedef struct Table {
    GPtrArray *rows;
    GPtrArray *anchors;   /* by column: the id in the page that its heading links to, or NULL */
    bool ends_in_command; /* the last column holds commands to copy */
    guint labels; /* so many columns at the left hold text; the rest hold numbers, and are set to the right */
} Table;

/* The heading's row is begun already. */
Table *table_new(guint labels);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Begins the next row. */
void table_row(Table *table);

/* Adds a cell to the last row. */
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the cell that was last added to the heading a link to that id of the page. */
void table_link_heading(Table *table, const char *anchor);

/* Puts a command to copy into the last column of the last row, however short that row is. */
void table_command(Table *table, const char *command);

guint table_column_count(const Table *table);

/* A cell that a short row lacks is empty. */
const char *table_cell_at(const Table *table, guint row, guint column);

/* Appends the table in aligned columns, with a blank line before and after it. */
void table_append_text(GString *text, const Table *table);
