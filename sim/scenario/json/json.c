#include "scenario/json/json.h"

cJSON *json_step(const cJSON *json, const char *step)
{
    guint64 index = 0;
    if (!cJSON_IsArray(json))
        return cJSON_IsObject(json) ? json_get(json, step) : NULL;
    if (g_ascii_string_to_unsigned(step, 10, 0, INT32_MAX, &index, NULL))
        return cJSON_GetArrayItem(json, (int)index);
    cJSON *item = json->child;
    while (item != NULL && g_strcmp0(cJSON_GetStringValue(json_get(item, "id")), step) != 0)
        item = item->next;
    return item;
}

const cJSON *json_at(const cJSON *json, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    for (char **step = steps; *step != NULL; step++)
        json = json_step(json, *step);
    return json;
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
    if (json_get(object, key) != NULL)
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *json_ensure_object(cJSON *object, const char *key)
{
    if (json_given(object, key) == NULL)
        json_set(object, key, cJSON_CreateObject());
    return json_get(object, key);
}

cJSON *json_duration(Micros length)
{
    return cJSON_CreateString(length == NEVER ? "never" : units_exact(length).text);
}

cJSON *json_texts(const GPtrArray *texts)
{
    return texts->len > 0 ? cJSON_CreateStringArray((const char *const *)texts->pdata, (int)texts->len)
                          : cJSON_CreateArray();
}

cJSON *json_words(char *const *words)
{
    return words != NULL
               ? cJSON_CreateStringArray((const char *const *)words, (int)g_strv_length((char **)words))
               : cJSON_CreateArray();
}

cJSON *json_add_event(cJSON *events, Micros at, EventKind kind, const char *who)
{
    cJSON *event = cJSON_CreateObject();
    json_set(event, "at", json_duration(at));
    cJSON_AddStringToObject(event, "do", event_kind_name(kind));
    if (who != NULL)
        cJSON_AddStringToObject(event, "who", who);
    cJSON_AddItemToArray(events, event);
    return event;
}

char *json_format(const cJSON *json)
{
    /* A tab inside a string is escaped, so every one here is cJSON's own layout. */
    char *printed = cJSON_Print(json);
    GString *text = g_string_new("");
    for (const char *c = printed; *c != '\0'; c++) {
        if (*c == '\t')
            g_string_append(text, c[-1] == ':' ? " " : "  ");
        else
            g_string_append_c(text, *c);
    }
    cJSON_free(printed);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
