#include "scenario/rates/rows.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "engine/units.h"
#include "scenario/rates/cells.h"
#include "scenario/rates/choice.h"
#include "scenario/rates/layout.h"
#include "scenario/rates/times.h"
#include "scenario/rates/unit.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { LIMIT_CSV_VALUES = 2000000 };

typedef struct RowScan {
    RateTable *table;

    RateCells *cells;
    TimeUnit time_unit;
    GHashTable *by_labels; /* in a long table, the place of the first series with those labels */
    guint width;           /* the series that one row has a value for */
    int values;
    const char *value_kind; /* what a value should be, for messages */
} RowScan;

static void free_series(void *data)
{
    RateSeries *series = data;
    g_clear_pointer(&series->row, g_ptr_array_unref);
    g_array_unref(series->samples);
    g_free(series->bad_value);
    g_free(series);
}

/* Adds a series for each column of values, and returns how many. */
static guint add_series(RateTable *table, GPtrArray *row)
{
    const guint before = table->series->len;
    for (guint i = 0; i < table->layout.names->len; i++) {
        if (table->layout.roles[i] != COLUMN_VALUE)
            continue;
        const RateSeries series = {.column = i,
                                   .row = row != NULL ? g_ptr_array_ref(row) : NULL,
                                   .samples = g_array_new(FALSE, FALSE, sizeof(RateSample))};
        g_ptr_array_add(table->series, g_memdup2(&series, sizeof series));
    }
    return table->series->len - before;
}

/* The place of the first series that the row has a value for. */
static guint series_of_row(RowScan *scan, GPtrArray *row)
{
    const RateLayout *layout = &scan->table->layout;
    if (!layout->has_labels)
        return 0;
    g_autoptr(GString) labels = g_string_new("");
    for (guint i = 0; i < layout->names->len; i++)
        if (layout->roles[i] == COLUMN_IDENTITY || layout->roles[i] == COLUMN_LABEL)
            g_string_append_printf(labels, "%s\n", rate_cell(row, i));
    const guint *known = g_hash_table_lookup(scan->by_labels, labels->str);
    if (known != NULL)
        return *known;
    const guint first = scan->table->series->len;
    g_hash_table_insert(scan->by_labels, g_strdup(labels->str), g_memdup2(&first, sizeof first));
    scan->width = add_series(scan->table, row);
    return first;
}

static bool refuse_time(const char *text, TimeForm form, GError **error)
{
    if (form == TIME_NUMBER)
        return refuse(error,
                      "\"%.40s\" is not a time without its unit; state that as \"times\": \"seconds\", "
                      "\"minutes\", \"hours\" or, for a spreadsheet's serial dates, \"days\"",
                      text);
    return refuse(
        error, "\"%.40s\" is not a time, such as 2026-03-01 14:00:00, milliseconds since 1970, or 90s", text);
}

static bool read_time(RowScan *scan, const GPtrArray *row, Readings *time, GError **error)
{
    RateTable *table = scan->table;
    const char *text = rate_cell(row, table->layout.time_column);
    TimeForm form = rate_time_read(text, scan->time_unit, time);
    if (isnan(time->as[0]) && isnan(time->as[1]))
        return refuse_time(text, form, error);
    if (table->layout.clock_column >= 0) {
        Readings clock;
        text = rate_cell(row, (guint)table->layout.clock_column);
        rate_time_read(text, (TimeUnit){HOUR, true}, &clock);
        if (!(fabs(clock.as[1]) <= (double)(2 * DAY)))
            return refuse(error, "\"%.40s\" is not a time of day, such as 14:00:00", text);
        time->as[0] += clock.as[1];
        time->as[1] += clock.as[1];
    }
    if (table->time_form == TIME_NONE)
        table->time_form = form;
    return true;
}

/* Times of day have no date, so a step of more than half a day is one across midnight. */
static void pass_midnight(const RateSeries *series, Readings *time)
{
    const double before = series_sample(series, series->samples->len - 1)->time.as[0];
    time->as[0] = time->as[1] = time->as[0] + round((before - time->as[0]) / DAY) * DAY;
}

static bool add_sample(RowScan *scan, RateSeries *series, const GPtrArray *row, RateSample sample,
                       GError **error)
{
    const char *text = rate_cell(row, series->column);
    if (series->samples->len == LIMIT_CSV_ROWS)
        return refuse(error, "it is past the limit of %s rows; export with a longer interval",
                      units_count(LIMIT_CSV_ROWS).text);
    if (++scan->values > LIMIT_CSV_VALUES)
        return refuse(error, "it is past the limit of %s values; sum the series in the query",
                      units_count(LIMIT_CSV_VALUES).text);
    sample.is_gap = rate_cells_is_gap(text);
    if (!sample.is_gap && !rate_cells_value(scan->cells, text, &sample.value) && series->bad_value == NULL)
        series->bad_value =
            g_strdup_printf("line %d: \"%.40s\" is not %s", sample.line, text, scan->value_kind);
    if (scan->table->time_form == TIME_OF_DAY && series->samples->len > 0)
        pass_midnight(series, &sample.time);
    for (int reading = 0; reading < 2; reading++)
        scan->table->earliest.as[reading] = fmin(scan->table->earliest.as[reading], sample.time.as[reading]);
    g_array_append_val(series->samples, sample);
    return true;
}

/* Whether the row is a comment, a spreadsheet's last line of totals, or the header once more where exports
 * were joined. */
static bool holds_no_values(const RateLayout *layout, const GPtrArray *row)
{
    static const char *const SUMMARIES[] = {"total", "totals", "grand total", "sum", "average",
                                            "mean",  "min",    "max",         NULL};
    const char *time = rate_cell(row, layout->time_column);
    bool is_header = true;
    for (guint i = 0; i < layout->names->len && is_header; i++)
        is_header = strcmp(rate_cell(row, i), layout->names->pdata[i]) == 0;
    return is_header || text_is_one_of(time[0] != '\0' ? time : rate_cell(row, 0), SUMMARIES) ||
           g_str_has_prefix(rate_cell(row, 0), "# ");
}

static bool check_width(const RateLayout *layout, const GPtrArray *row, GError **error)
{
    guint count = row->len;
    guint named = layout->names->len;
    while (named > layout->time_column + 1 && rate_cell(layout->names, named - 1)[0] == '\0')
        named--;
    while (count > named && rate_cell(row, count - 1)[0] == '\0')
        count--;
    return count == named ||
           refuse(error, "it has %u cell%s, and the header has %u%s", count, count == 1 ? "" : "s", named,
                  count > named && layout->separator == ',' ? "; a number with a comma needs double quotes"
                                                            : "");
}

static bool read_row(RowScan *scan, GPtrArray *row, int line, GError **error)
{
    RateSample sample = {.line = line};
    if (holds_no_values(&scan->table->layout, row))
        return true;
    if (!check_width(&scan->table->layout, row, error) || !read_time(scan, row, &sample.time, error))
        return false;
    const guint first = series_of_row(scan, row);
    if (scan->table->series->len > LIMIT_CSV_COLUMNS)
        return refuse(error, "its labels are past the limit of %s series; sum them in the query",
                      units_count(LIMIT_CSV_COLUMNS).text);
    for (guint i = first; i < first + scan->width; i++)
        if (!add_sample(scan, scan->table->series->pdata[i], row, sample, error))
            return false;
    return true;
}

static bool read_body(RowScan *scan, GError **error)
{
    RowCursor cursor = scan->table->layout.body;
    for (;;) {
        g_autoptr(GPtrArray) row = rate_next_row(&cursor, scan->table->layout.separator);
        if (row == NULL)
            return scan->values > 0 || refuse(error, "it holds no rates");
        if (!read_row(scan, row, cursor.line, error)) {
            g_prefix_error(error, "line %d: ", cursor.line);
            return false;
        }
    }
}

bool rate_table_read(const char *text, const RateOptions *options, RateTable *table, GError **error)
{

    g_autoptr(RateCells) cells = rate_cells_new();
    g_autoptr(GHashTable) by_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    *table = (RateTable){.series = g_ptr_array_new_with_free_func(free_series),
                         .earliest = {{HUGE_VAL, HUGE_VAL}}};
    if (!rate_layout_find(text, cells, &table->layout, error))
        return false;
    RowScan scan = {table,
                    cells,
                    {options->time_unit, options->time_unit > 0},
                    by_labels,
                    0,
                    0,
                    options->is_lag ? "a number of records, such as 350 or 1.2 K"
                                    : "a rate of records, such as 350, 1.2 K or 350 msg/s"};
    /* A heading such as "@timestamp per minute" gives the step between the rows, and no unit. */
    const char *time_name = table->layout.names->pdata[table->layout.time_column];
    if (options->time_unit == 0 && table->layout.clock_column < 0 && strstr(time_name, " per ") == NULL)
        scan.time_unit.length = rate_unit_of_times(time_name);
    /* The series of a wide table are known from its header, so only the chosen ones are kept in memory. */
    if (!table->layout.has_labels) {
        add_series(table, NULL);
        if (!rate_table_choose(table, options->column, error))
            return false;
        scan.width = table->series->len;
    }
    if (!read_body(&scan, error) ||
        (table->layout.has_labels && !rate_table_choose(table, options->column, error)))
        return false;
    for (guint i = 0; i < table->series->len; i++) {
        const RateSeries *series = table->series->pdata[i];
        if (series->bad_value != NULL)
            return refuse(error, "%s", series->bad_value);
    }
    return true;
}

void rate_table_clear(RateTable *table)
{
    rate_layout_clear(&table->layout);
    g_clear_pointer(&table->series, g_ptr_array_unref);
}
