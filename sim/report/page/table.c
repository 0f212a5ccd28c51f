#include "report/page/table.h"

static void free_row(void *row)
{
    g_ptr_array_unref(row);
}

Table *table_new(guint labels)
{
    Table *table = g_new(Table, 1);
    *table = (Table){g_ptr_array_new_with_free_func(free_row), g_ptr_array_new_with_free_func(g_free), false,
                     labels};
    table_row(table);
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->rows);
    g_ptr_array_unref(table->anchors);
    g_free(table);
}

void table_row(Table *table)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
}

void table_cell(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void table_link_heading(Table *table, const char *anchor)
{
    g_ptr_array_set_size(table->anchors, (int)table_column_count(table) - 1);
    g_ptr_array_add(table->anchors, g_strdup(anchor));
}

void table_command(Table *table, const char *command)
{
    const GPtrArray *row = table->rows->pdata[table->rows->len - 1];
    while (row->len + 1 < table_column_count(table))
        table_cell(table, "%s", "");
    table_cell(table, "%s", command);
    table->ends_in_command = true;
}

const char *table_cell_at(const Table *table, guint row, guint column)
{
    const GPtrArray *cells = table->rows->pdata[row];
    return column < cells->len ? cells->pdata[column] : "";
}

guint table_column_count(const Table *table)
{
    return ((const GPtrArray *)table->rows->pdata[0])->len;
}

void table_append_text(GString *text, const Table *table)
{
    g_autofree long *widths = g_new0(long, table_column_count(table));
    for (guint row = 0; row < table->rows->len; row++)
        for (guint column = 0; column < table_column_count(table); column++)
            widths[column] = MAX(widths[column], g_utf8_strlen(table_cell_at(table, row, column), -1));
    g_string_append(text, g_str_has_suffix(text->str, "\n\n") ? "" : "\n");
    for (guint row = 0; row < table->rows->len; row++) {
        for (guint column = 0; column < table_column_count(table); column++) {
            const char *cell = table_cell_at(table, row, column);
            const int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
            const int before = column < table->labels ? 0 : padding;
            g_string_append_printf(text, "  %*s%s%*s", before, "", cell, padding - before, "");
        }
        while (text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    g_string_append_c(text, '\n');
}
