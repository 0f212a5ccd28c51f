#include "report/explore/columns.h"

#include "engine/visible.h"

Column column_begin(void)
{
    return (Column){g_string_new("["), 0};
}

void column_add(Column *column, int64_t value)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, (gint64)value);
    if (column->text->len > 1)
        g_string_append_c(column->text, ',');
    g_string_append(column->text, digits);
}

void column_add_time(Column *column, Micros time)
{
    column_add(column, time / MILLISECOND - column->last_ms);
    column->last_ms = time / MILLISECOND;
}

void column_end(Column *column, cJSON *object, const char *key)
{
    cJSON_AddRawToObject(object, key, g_string_append_c(column->text, ']')->str);
    g_string_free(column->text, TRUE);
}

void column_add_text(cJSON *array, const char *text)
{
    g_autofree char *visible = visible_text(text);
    cJSON_AddItemToArray(array, cJSON_CreateString(visible));
}

void json_add_visible(cJSON *object, const char *key, const char *text)
{
    g_autofree char *visible = visible_text(text);
    cJSON_AddStringToObject(object, key, visible);
}

void json_add_time(cJSON *object, const char *key, Micros time)
{
    const int64_t ms = time / MILLISECOND;
    cJSON_AddNumberToObject(object, key, (double)ms);
}
