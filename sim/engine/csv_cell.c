#include "engine/csv_cell.h"

#include <stdbool.h>

static const char *read_cell_up_to(const char *text, char separator, char end, GString *cell)
{
    g_string_truncate(cell, 0);
    for (bool quoted = false; *text != '\0' && *text != end; text++) {
        if (*text == separator && !quoted)
            return text + 1;
        if (*text != '"')
            g_string_append_c(cell, *text);
        else if (quoted && text[1] == '"')
            g_string_append_c(cell, *++text);
        else
            quoted = !quoted;
    }
    return NULL;
}

const char *csv_read_cell(const char *text, char separator, GString *cell)
{
    return read_cell_up_to(text, separator, '\n', cell);
}

const char *csv_read_row_cell(const char *text, char separator, GString *cell)
{
    return read_cell_up_to(text, separator, '\0', cell);
}
