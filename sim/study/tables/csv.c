#include "study/tables/csv.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void csv_text(GString *row, const char *text)
{
    char *end = NULL;
    g_ascii_strtod(text, &end);
    const bool is_formula = *end != '\0' && strchr("=+-@\t\r", text[0]) != NULL;
    const bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    g_string_append(row, quoted ? "\"" : "");
    g_string_append(row, is_formula ? "'" : "");
    for (const char *c = text; *c != '\0'; c++)
        g_string_append_c(*c == '"' ? g_string_append_c(row, '"') : row, *c);
    g_string_append(row, quoted ? "\"," : ",");
}

void csv_number(GString *row, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (!isnan(number))
        g_snprintf(text, sizeof text, "%.15g", number);
    g_string_append_c(g_string_append(row, text), ',');
}

void csv_end_row(GString *row)
{
    g_assert(row->len > 0 && row->str[row->len - 1] == ',');
    row->str[row->len - 1] = '\n';
}
