#include "scenario/rate_rows.h"

#include "engine/csv_cell.h"
#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/scenario_limits.h"

#include <string.h>

enum { MOST_NAMES_SHOWN = 8 };

typedef struct Table {
    RateCells *cells;
    const char *wanted;
    char separator;   /* 0 until it is known */
    GPtrArray *names; /* NULL before the first row */
    guint time_column;
    GArray *rate_columns;
    bool rate_has_comma;
} Table;

static char first_separator(const char *line)
{
    bool quoted = false;
    for (const char *c = line; *c != '\0'; c++) {
        quoted ^= *c == '"';
        if (!quoted && strchr(",;\t", *c) != NULL)
            return *c;
    }
    return ',';
}

/* NULL for a row with nothing in it. */
static GPtrArray *split_row(const char *line, char separator)
{
    g_autoptr(GPtrArray) row = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new("");
    bool any = false;
    while (line != NULL && row->len <= LIMIT_CSV_COLUMNS) {
        line = csv_read_cell(line, separator, cell);
        char *text = g_strstrip(g_strdup(cell->str));
        any |= text[0] != '\0';
        g_ptr_array_add(row, text);
    }
    return any ? g_steal_pointer(&row) : NULL;
}

static const char *cell_of(const GPtrArray *row, guint column)
{
    return row->pdata[column];
}

static bool is_series(const Table *table, guint column)
{
    return column != table->time_column && cell_of(table->names, column)[0] != '\0';
}

static bool refuse_choice(const Table *table, GError **error)
{
    g_autoptr(GString) names = g_string_new("");
    int count = 0;
    for (guint i = 0; i < table->names->len; i++)
        if (is_series(table, i) && count++ < MOST_NAMES_SHOWN)
            g_string_append_printf(names, "%s\"%.100s\"", count > 1 ? ", " : "", cell_of(table->names, i));
    if (count > MOST_NAMES_SHOWN)
        g_string_append_printf(names, " and %d more", count - MOST_NAMES_SHOWN);
    if (count == 0)
        return refuse(error,
                      "expected the header: a time and a rate, parted by a comma, a semicolon or a tab");
    if (table->wanted != NULL)
        return refuse(error, "no column is named \"%.100s\"; it has %s", table->wanted, names->str);
    return refuse(error,
                  "it has several series: %s. Name one as \"column\", or add them up with \"column\": \"*\"",
                  names->str);
}

static bool choose_columns(Table *table, GError **error)
{
    for (guint i = table->names->len; i-- > 0;)
        if (g_regex_match_simple("^(time|timestamp|date)$", cell_of(table->names, i), G_REGEX_CASELESS, 0))
            table->time_column = i;
    for (guint i = 0; i < table->names->len; i++)
        if (is_series(table, i) &&
            g_pattern_match_simple(table->wanted != NULL ? table->wanted : "*", cell_of(table->names, i)))
            g_array_append_val(table->rate_columns, i);
    const bool may_add = table->wanted != NULL && strpbrk(table->wanted, "*?") != NULL;
    if (table->rate_columns->len > 1 && table->wanted != NULL && !may_add)
        return refuse(error, "several columns are named \"%.100s\"; end the name with * to add them up",
                      table->wanted);
    return table->rate_columns->len == 1 || (table->rate_columns->len > 1 && may_add) ||
           refuse_choice(table, error);
}

static bool read_rates(Table *table, const GPtrArray *cells, RateRow *row, GError **error)
{
    guint gaps = 0;
    for (guint i = 0; i < table->rate_columns->len; i++) {
        const char *text = cell_of(cells, g_array_index(table->rate_columns, guint, i));
        Readings rate = {{0}};
        if (rate_cells_is_gap(text))
            gaps++;
        else if (!rate_cells_rate(table->cells, text, &rate))
            return refuse(error, "\"%.40s\" is not a rate of records, such as 350, 1.2 K or 350 msg/s", text);
        table->rate_has_comma |= strchr(text, ',') != NULL;
        row->fields[FIELD_RATE].as[0] += rate.as[0];
        row->fields[FIELD_RATE].as[1] += rate.as[1];
    }
    row->is_gap = gaps > 0;
    return gaps == 0 || gaps == table->rate_columns->len ||
           refuse(error, "only some of the series have a value; write 0 where there was no traffic, or sum "
                         "them in the query");
}

static bool read_row(Table *table, const GPtrArray *cells, int line, GArray *rows, GError **error)
{
    guint count = cells->len;
    guint named = table->names->len;
    while (named > table->time_column + 1 && !is_series(table, named - 1))
        named--;
    while (count > named && cell_of(cells, count - 1)[0] == '\0')
        count--;
    if (count != named)
        return refuse(error, "it has %u cell%s, and the header has %u", count, count == 1 ? "" : "s", named);
    if (rows->len == LIMIT_CSV_ROWS)
        return refuse(error, "it is past the limit of %s rows; export with a longer interval",
                      units_count(LIMIT_CSV_ROWS).text);
    RateRow row = {.line = line};
    const char *time = cell_of(cells, table->time_column);
    if (!rate_cells_time(table->cells, time, &row.fields[FIELD_TIME]))
        return refuse(error,
                      "\"%.40s\" is not a time, such as 2026-03-01 14:00:00, milliseconds since 1970, or 90s",
                      time);
    if (!read_rates(table, cells, &row, error))
        return false;
    g_array_append_val(rows, row);
    return true;
}

static bool read_line(Table *table, const char *line, int number, GArray *rows, GError **error)
{
    /* Grafana's old "Download for Excel" wrote this line. */
    if (table->separator == '\0' && g_str_has_prefix(line, "sep=") && strlen(line) > 4) {
        table->separator = line[4];
        return true;
    }
    char separator = table->separator;
    if (separator == '\0')
        separator = first_separator(line);
    g_autoptr(GPtrArray) cells = split_row(line, separator);
    if (cells == NULL)
        return true;
    if (cells->len > LIMIT_CSV_COLUMNS)
        return refuse(error, "it is past the limit of %s columns", units_count(LIMIT_CSV_COLUMNS).text);
    if (table->names != NULL)
        return read_row(table, cells, number, rows, error);
    table->separator = separator;
    table->names = g_ptr_array_ref(cells);
    if (rate_cells_time(table->cells, cell_of(cells, 0), &(Readings){{0}}))
        return refuse(error, "the header is missing; add a first line such as Time%cRate", separator);
    return choose_columns(table, error);
}

bool rate_rows_parse(const char *text, const char *column, RateRows *rows, GError **error)
{
    g_autoptr(RateCells) cells = rate_cells_new();
    g_autoptr(GArray) rate_columns = g_array_new(FALSE, FALSE, sizeof(guint));
    Table table = {.cells = cells, .wanted = column, .rate_columns = rate_columns};
    rows->all = g_array_new(FALSE, FALSE, sizeof(RateRow));
    bool good = true;
    for (int number = 1; *text != '\0' && good; number++) {
        const size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (text[length] == '\r');
        text += *text == '\n';
        good = length == 0 || read_line(&table, line, number, rows->all, error);
        if (!good)
            g_prefix_error(error, "line %d: ", number);
    }
    rows->has_decimal_points = table.separator == ',' && !table.rate_has_comma;
    g_clear_pointer(&table.names, g_ptr_array_unref);
    return good;
}
