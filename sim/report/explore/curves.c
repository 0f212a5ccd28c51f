#include "report/explore/curves.h"

#include "report/explore/columns.h"

static cJSON *add_curve_panel(cJSON *panels, const char *title, const char *unit)
{
    cJSON *panel = cJSON_CreateObject();
    cJSON_AddStringToObject(panel, "title", title);
    cJSON_AddStringToObject(panel, "unit", unit);
    cJSON_AddArrayToObject(panel, "lines");
    cJSON_AddItemToArray(panels, panel);
    return panel;
}

static cJSON *add_curve(cJSON *panel, const char *name)
{
    cJSON *line = cJSON_CreateObject();
    json_add_visible(line, "name", name);
    cJSON_AddItemToArray(cJSON_GetObjectItem(panel, "lines"), line);
    return line;
}

/* `place` is that of a CountRange in a SeriesStep. */
static void add_ranges(cJSON *panel, const char *name, const GArray *series, size_t place)
{
    cJSON *line = add_curve(panel, name);
    Column least = column_begin();
    Column most = column_begin();
    for (guint i = 0; i < series->len; i++) {
        const CountRange *range = G_STRUCT_MEMBER_P(&g_array_index(series, SeriesPoint, i).step, (long)place);
        column_add(&least, range->least);
        column_add(&most, range->most);
    }
    column_end(&least, line, "least");
    column_end(&most, line, "most");
}

void explorer_add_curves(cJSON *json, const RunResult *result)
{
    const GArray *series = result->series;
    cJSON *panels = cJSON_AddArrayToObject(json, "curves");
    cJSON_AddArrayToObject(json, "marks");
    Column at = column_begin();
    for (guint i = 0; i < series->len; i++)
        column_add_time(&at, g_array_index(series, SeriesPoint, i).at);
    column_end(&at, json, "at");
    if (!result->accounts.known || series->len < 2)
        return;
    cJSON *lag = add_curve_panel(panels, "Lag", "records");
    add_ranges(lag, "lag", series, offsetof(SeriesStep, lag));
    add_ranges(lag, "not yet processed", series, offsetof(SeriesStep, unprocessed));
    add_ranges(add_curve_panel(panels, "Pods", "pods"), "pods", series, offsetof(SeriesStep, pods));
}
