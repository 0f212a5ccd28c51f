#include "scenario/rates/layout.h"

#include "engine/csv_cell.h"
#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/rates/times.h"
#include "scenario/scenario_limits.h"

#include <string.h>

#define TIME_NAME "^[_@]?(?:time|time ?stamp|date|date[ _/]?time|ts|zeit|datum)$"
#define TIME_LIKE_NAME                                                                                       \
    "^[_@]?(?:time|time ?stamp|date|epoch|elapsed|ts|t|seconds?|minutes?|hours?|days?)(?:$|[ _(\\[])"
#define IDENTITY_NAME                                                                                        \
    "^(?:topic|partition|broker|(?:consumer)? ?group|host|instance|pod|cluster|table|tags?|job)(?:[ "        \
    "_.]?(?:id|name))?$"
#define IGNORED_NAME "^(?:|#|no\\.?|id|index|row|weekday|day of week|notes?|comments?|remarks?)$"

/* The header and the first row of values are looked for in this many rows. */
enum { HEAD_ROWS = 50 };

enum { LONGEST_TITLE = 1000 };

/* Returns a copy of the next line that is not empty, or NULL at the end. */
static char *next_line(RowCursor *cursor)
{
    size_t length = 0;
    const char *start = NULL;
    while (length == 0 && *cursor->rest != '\0') {
        start = cursor->rest;
        length = strcspn(start, "\r\n");
        cursor->rest += length + (start[length] == '\r');
        cursor->rest += *cursor->rest == '\n';
        cursor->line++;
    }
    return length > 0 ? g_strndup(start, length) : NULL;
}

/* Returns the line's cells, or NULL if all of them are empty. */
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

GPtrArray *rate_next_row(RowCursor *cursor, char separator)
{
    for (;;) {
        g_autofree char *line = next_line(cursor);
        GPtrArray *row = line != NULL ? split_row(line, separator) : NULL;
        if (line == NULL || row != NULL)
            return row;
    }
}

const char *rate_cell(const GPtrArray *row, guint column)
{
    return column < row->len ? row->pdata[column] : "";
}

static bool is_named(const char *name, const char *pattern)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

/* A comma also stands in titles and numbers, so any other separator wins that is on half as many lines. */
static char find_separator(RowCursor *cursor)
{
    static const char SEPARATORS[] = "\t;,|";
    /* Grafana's old "Download for Excel" wrote this line. */
    if (g_str_has_prefix(cursor->rest, "sep=") && g_ascii_isprint(cursor->rest[4])) {
        g_autofree char *line = next_line(cursor);
        return line[4];
    }
    int lines_with[sizeof SEPARATORS] = {0};
    int most = 0;
    RowCursor ahead = *cursor;
    for (int count = 0; count < HEAD_ROWS; count++) {
        g_autofree char *line = next_line(&ahead);
        for (int i = 0; line != NULL && SEPARATORS[i] != '\0'; i++) {
            g_autoptr(GPtrArray) row = split_row(line, SEPARATORS[i]);
            lines_with[i] += row != NULL && row->len > 1;
            most = MAX(most, lines_with[i]);
        }
    }
    for (int i = 0; SEPARATORS[i] != '\0'; i++)
        if (2 * lines_with[i] > most)
            return SEPARATORS[i];
    return ',';
}

static TimeForm form_of(const char *cell)
{
    return rate_time_read(cell, (TimeUnit){0}, &(Readings){{0}});
}

typedef struct RowSigns {
    bool names_time;
    bool has_time;
    bool has_value; /* a cell other than its time is a number */
} RowSigns;

static RowSigns signs_of(const GPtrArray *row, const RateCells *cells)
{
    RowSigns signs = {0};
    for (guint i = 0; i < row->len; i++) {
        const TimeForm form = form_of(row->pdata[i]);
        if (!signs.has_time && form != TIME_NONE && (form != TIME_NUMBER || i == 0))
            signs.has_time = true;
        else if (rate_cells_value(cells, row->pdata[i], &(RateValue){0}))
            signs.has_value = true;
        else if (!signs.names_time)
            signs.names_time = is_named(row->pdata[i], TIME_NAME);
    }
    return signs;
}

/* A second row of the header, as in ",msg/min", gives its columns' units. */
static void add_units(GPtrArray *names, const GPtrArray *units)
{
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (rate_cells_is_gap(rate_cell(units, i)) || is_named(name, TIME_NAME))
            continue;
        names->pdata[i] = g_strconcat(name, " ", rate_cell(units, i), NULL);
        g_free(name);
    }
}

/* The header is the last row of names above the values, and one that names a time if there is such a row. */
static bool find_header(RowCursor cursor, const RateCells *cells, RateLayout *layout, GError **error)
{
    guint title_count = 0;
    bool names_time = false;
    int first_line = 0;
    for (GPtrArray *row = NULL;
         layout->titles->len < HEAD_ROWS && (row = rate_next_row(&cursor, layout->separator)) != NULL;) {
        g_ptr_array_add(layout->titles, row);
        first_line = first_line > 0 ? first_line : cursor.line;
        if (row->len > LIMIT_CSV_COLUMNS)
            return refuse(error, "line %d: it is past the limit of %s columns", cursor.line,
                          units_count(LIMIT_CSV_COLUMNS).text);
        const RowSigns signs = signs_of(row, cells);
        if (signs.has_time && signs.has_value && layout->names == NULL)
            return refuse(error, "line %d: the header is missing; add a first line such as Time%cRate",
                          cursor.line, layout->separator);
        if (signs.has_time && signs.has_value)
            break;
        if (names_time && layout->titles->len == title_count + 2 && row->len == layout->names->len &&
            !signs.has_time && !signs.has_value && !signs.names_time &&
            !g_ascii_isdigit(rate_cell(row, 0)[0])) {
            add_units(layout->names, row);
            layout->body = cursor;
        }
        if (row->len < 2 || signs.has_time ||
            (!signs.names_time && (names_time || (signs.has_value && layout->names != NULL))))
            continue;
        title_count = layout->titles->len - 1;
        names_time = signs.names_time;
        layout->body = cursor;
        g_clear_pointer(&layout->names, g_ptr_array_unref);
        layout->names = g_ptr_array_ref(row);
    }
    g_ptr_array_set_size(layout->titles, (int)title_count);
    if (first_line == 0)
        return refuse(error, "it holds no rates");
    return layout->names != NULL ||
           refuse(error,
                  "line %d: expected the header: a time and a rate, parted by a comma, a semicolon or a tab",
                  first_line);
}

/* A counter can be as large as a stamp, so a number is a time only by its column's name or by coming
 * first. */
static int time_score(const char *name, TimeForm form)
{
    const bool is_written_out = form == TIME_MOMENT || form == TIME_DATE;
    if (is_named(name, TIME_NAME))
        return form == TIME_MOMENT ? 6 : form == TIME_OF_DAY ? 3 : 5;
    return is_written_out ? 4 : form == TIME_OF_DAY ? 2 : is_named(name, TIME_LIKE_NAME);
}

static void find_time_columns(RateLayout *layout, const GPtrArray *first)
{
    int best = 0;
    for (guint i = 0; i < layout->names->len; i++) {
        const int score = time_score(layout->names->pdata[i], form_of(rate_cell(first, i)));
        if (score > best)
            layout->time_column = i;
        best = MAX(best, score);
    }
    layout->clock_column = -1;
    /* A packed date has eight digits. */
    const char *date = rate_cell(first, layout->time_column);
    if (form_of(date) != TIME_DATE && (form_of(date) != TIME_STAMP || strlen(date) != 8))
        return;
    for (guint i = layout->names->len; i-- > 0;) {
        const TimeForm form = form_of(rate_cell(first, i));
        if (form == TIME_OF_DAY ||
            (form == TIME_NUMBER && is_named(layout->names->pdata[i], "^(?:hour|hr|stunde)$")))
            layout->clock_column = (int)i;
    }
}

static ColumnRole role_of(const char *name, const char *cell, const RateCells *cells)
{
    const TimeForm form = form_of(cell);
    const bool is_value = rate_cells_is_gap(cell) || rate_cells_value(cells, cell, &(RateValue){0});
    if (is_named(name, IGNORED_NAME) || (!is_value && form != TIME_NONE) ||
        (form == TIME_STAMP && is_named(name, TIME_LIKE_NAME)))
        return COLUMN_IGNORED;
    if (is_named(name, IDENTITY_NAME))
        return COLUMN_IDENTITY;
    /* A value that is mistyped must be refused, and not pass for a label. */
    return is_value || g_ascii_isdigit(cell[cell[0] == '-']) ? COLUMN_VALUE : COLUMN_LABEL;
}

static bool give_roles(RateLayout *layout, const GPtrArray *first, const RateCells *cells)
{
    layout->roles = g_new(ColumnRole, layout->names->len);
    ColumnRole *last_label = NULL;
    int labels = 0;
    int values = 0;
    for (guint i = 0; i < layout->names->len; i++) {
        ColumnRole *role = &layout->roles[i];
        *role = i == layout->time_column ? COLUMN_TIME
                : (int)i == layout->clock_column
                    ? COLUMN_CLOCK
                    : role_of(layout->names->pdata[i], rate_cell(first, i), cells);
        values += *role == COLUMN_VALUE;
        if (*role == COLUMN_IDENTITY || *role == COLUMN_LABEL) {
            last_label = role;
            labels++;
        }
    }
    /* Some column has to hold the values, whatever its name and its first cell. */
    if (values == 0 && last_label != NULL) {
        *last_label = COLUMN_VALUE;
        labels--;
        values++;
    }
    layout->has_labels = labels > 0;
    return values > 0;
}

bool rate_layout_find(const char *text, const RateCells *cells, RateLayout *layout, GError **error)
{
    RowCursor cursor = {.rest = text};
    *layout = (RateLayout){.separator = find_separator(&cursor),
                           .titles = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    if (!find_header(cursor, cells, layout, error))
        return false;
    cursor = layout->body;
    g_autoptr(GPtrArray) first = rate_next_row(&cursor, layout->separator);
    if (first == NULL)
        return refuse(error, "it holds no rates");
    find_time_columns(layout, first);
    return give_roles(layout, first, cells) ||
           refuse(error, "line %d: expected the header: a time and a rate, each with a name",
                  layout->body.line);
}

void rate_layout_clear(RateLayout *layout)
{
    g_clear_pointer(&layout->titles, g_ptr_array_unref);
    g_clear_pointer(&layout->names, g_ptr_array_unref);
    g_free(layout->roles);
}

char *rate_layout_title(const RateLayout *layout, guint column)
{
    GString *title = g_string_new("");
    for (guint i = 0; i < layout->titles->len; i++) {
        const GPtrArray *row = layout->titles->pdata[i];
        /* CloudWatch describes each series above its own column. */
        const bool is_by_column = row->len == layout->names->len && rate_cell(row, column)[0] != '\0';
        for (guint n = 0; n < row->len && title->len < LONGEST_TITLE; n++)
            if (!is_by_column || n == column || n == 0)
                g_string_append_printf(title, "%.300s ", rate_cell(row, n));
    }
    return g_string_free(title, FALSE);
}
