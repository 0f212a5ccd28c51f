/* Replaces the name of a CSV file by its points, so that whatever is saved of a scenario is whole. */
#include "engine/failure.h"
#include "engine/text_file.h"
#include "engine/units.h"
#include "scenario/document.h"
#include "scenario/rate_rows.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

static RateRow *row_at(const RateRows *rows, guint index)
{
    return &g_array_index(rows->all, RateRow, index);
}

/* Leaves the one reading that fits the whole column as the first of each cell. */
static bool settle_readings(const RateRows *rows, RateField field, GError **error)
{
    const Readings origin = field == FIELD_TIME ? row_at(rows, 0)->fields[field] : (Readings){{0}};
    int misfit_line[2] = {0};
    int unclear_line = 0;
    for (guint i = rows->all->len; i-- > 0;) {
        const double *as = row_at(rows, i)->fields[field].as;
        for (int reading = 0; reading < 2; reading++)
            misfit_line[reading] = isnan(as[reading]) ? row_at(rows, i)->line : misfit_line[reading];
        if (as[0] - origin.as[0] != as[1] - origin.as[1])
            unclear_line = row_at(rows, i)->line;
    }
    const char *doubt = field == FIELD_TIME ? "the order of day and month" : "the decimal mark";
    const char *fix = field == FIELD_TIME ? "write dates as 2026-03-01" : "write rates as 1234.5";
    if (misfit_line[0] > 0 && misfit_line[1] > 0)
        return refuse(error, "line %d: %s differs from that in line %d; %s",
                      MAX(misfit_line[0], misfit_line[1]), doubt, MIN(misfit_line[0], misfit_line[1]), fix);
    if (misfit_line[0] + misfit_line[1] == 0 && unclear_line > 0 &&
        !(field == FIELD_RATE && rows->has_decimal_points))
        return refuse(error, "line %d: %s is unclear; %s, or export with \"Formatted data\" off",
                      unclear_line, doubt, fix);
    for (guint i = 0; i < rows->all->len && misfit_line[0] > 0; i++)
        row_at(rows, i)->fields[field].as[0] = row_at(rows, i)->fields[field].as[1];
    return true;
}

static double time_of(const RateRow *row)
{
    return row->fields[FIELD_TIME].as[0];
}

static int compare_rows(const void *a, const void *b)
{
    return (time_of(a) > time_of(b)) - (time_of(a) < time_of(b));
}

/* Time 0 is the earliest row, with a value or not, so that series from one file stay in step. */
static bool add_points(const RateRows *rows, cJSON *points, GError **error)
{
    g_array_sort(rows->all, compare_rows);
    for (guint i = 0; i < rows->all->len; i++) {
        const RateRow *row = row_at(rows, i);
        const Micros time = micros_round(time_of(row) - time_of(row_at(rows, 0)));
        const double rate = row->fields[FIELD_RATE].as[0];
        if (i > 0 && time_of(row) == time_of(row - 1))
            return refuse(
                error,
                "line %d: its time is that of line %d. Give each series a column; if clocks were put "
                "back or seconds cut off, export with \"Formatted data\" off",
                row->line, row[-1].line);
        if (time > LIMIT_DURATION)
            return refuse(error, "line %d: its time is more than the limit of %s after that of line %d",
                          row->line, units_exact(LIMIT_DURATION).text, row_at(rows, 0)->line);
        if (rate > LIMIT_RECORDS)
            return refuse(error, "line %d: its rate is past the limit of %g", row->line, LIMIT_RECORDS);
        if (row->is_gap)
            continue;
        cJSON *point = cJSON_CreateArray();
        cJSON_AddItemToArray(point, json_duration(time));
        cJSON_AddItemToArray(point, cJSON_CreateNumber(rate));
        cJSON_AddItemToArray(points, point);
    }
    return points->child != NULL || refuse(error, "it holds no rates");
}

static cJSON *read_points(const char *path, const char *column, GError **error)
{
    g_autofree char *text = text_read_file(path, LIMIT_CSV_BYTES, error);
    if (text == NULL)
        return NULL;
    RateRows rows;
    g_autoptr(cJSON) points = cJSON_CreateArray();
    const bool good = rate_rows_parse(text, column, &rows, error) &&
                      (rows.all->len > 0 || refuse(error, "it holds no rates")) &&
                      settle_readings(&rows, FIELD_TIME, error) &&
                      settle_readings(&rows, FIELD_RATE, error) && add_points(&rows, points, error);
    g_array_unref(rows.all);
    return good ? g_steal_pointer(&points) : NULL;
}

static bool inline_file(cJSON *rate, const char *folder, int *rows_left, GError **error)
{
    const char *name = cJSON_GetStringValue(json_get(rate, "csv"));
    const char *column = cJSON_GetStringValue(json_get(rate, "column"));
    if (name == NULL || (column == NULL && json_given(rate, "column") != NULL))
        return refuse(error, "\"csv\" and \"column\" are names, in double quotes");
    if (json_given(rate, "points") != NULL)
        return refuse(error, "give \"csv\" or \"points\", not both");
    g_autofree char *path = g_path_is_absolute(name) || strcmp(folder, ".") == 0
                                ? g_strdup(name)
                                : g_build_filename(folder, name, NULL);
    g_autoptr(cJSON) points = read_points(path, column, error);
    *rows_left -= cJSON_GetArraySize(points);
    if (*rows_left < 0)
        refuse(error, "the topics together are past the limit of %s rows", units_count(LIMIT_CSV_ROWS).text);
    if (points == NULL || *rows_left < 0) {
        g_prefix_error(error, "%.500s: ", path);
        return false;
    }
    /* Without its folder, which differs between the machines of a sweep. */
    g_autofree char *source = g_path_get_basename(name);
    json_set(rate, "source", cJSON_CreateString(source));
    json_set(rate, "points", g_steal_pointer(&points));
    cJSON_DeleteItemFromObjectCaseSensitive(rate, "csv");
    cJSON_DeleteItemFromObjectCaseSensitive(rate, "column");
    return true;
}

bool document_inline_rates(Document *document, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(document->origin);
    const cJSON *topics = json_get(document->json, "topics");
    int rows_left = LIMIT_CSV_ROWS;
    for (cJSON *topic = cJSON_IsObject(topics) ? topics->child : NULL; topic != NULL; topic = topic->next) {
        cJSON *rate = json_get(topic, "rate");
        if (json_given(rate, "csv") != NULL && !inline_file(rate, folder, &rows_left, error)) {
            g_prefix_error(error, "%s: topics/%.100s/rate: ", document->origin, topic->string);
            return false;
        }
    }
    return true;
}
