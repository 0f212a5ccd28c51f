#include "engine/csv_cell.h"

#include <stdbool.h>

const char *csv_read_cell(const char *text, char separator, GString *cell)
{
    g_string_truncate(cell, 0);
    for (bool quoted = false; *text != '\0' && *text != '\n'; text++) {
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
