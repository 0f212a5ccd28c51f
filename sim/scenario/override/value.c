#include "scenario/override/value.h"

#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

Value value_of_empty_list(void)
{
    static const cJSON empty_list = {.type = cJSON_Array};
    return value_from_json(&empty_list);
}

Value value_from_json(const cJSON *json)
{
    if (json == NULL)
        return value_unset();
    if (cJSON_IsNull(json))
        return value_null();
    if (cJSON_IsBool(json))
        return value_of_flag(cJSON_IsTrue(json));
    if (cJSON_IsNumber(json))
        return value_of_number(json->valuedouble);
    return cJSON_IsString(json) ? value_of_text(json->valuestring)
                                : (Value){.kind = VALUE_NESTED, .nested = json};
}

static cJSON *uniform_json(Value value)
{
    cJSON *json = cJSON_CreateObject();
    json_set(json, "distribution", cJSON_CreateString("uniform"));
    json_set(json, "min", json_duration(value.length));
    json_set(json, "max", json_duration(value.longest));
    return json;
}

cJSON *value_to_json(Value value)
{
    switch (value.kind) {
    case VALUE_UNSET:
    case VALUE_NULL:
        return cJSON_CreateNull();
    case VALUE_FLAG:
        return cJSON_CreateBool(value.flag);
    case VALUE_NUMBER:
        return cJSON_CreateNumber(value.number);
    case VALUE_DURATION:
        return json_duration(value.length);
    case VALUE_TEXT:
        return cJSON_CreateString(value.text);
    case VALUE_UNIFORM:
        return uniform_json(value);
    case VALUE_NESTED:
        return cJSON_Duplicate(value.nested, true);
    case VALUE_FACTOR:
        break;
    }
    g_assert_not_reached();
}

char *value_format_as_json(Value value)
{
    g_autoptr(cJSON) json = value_to_json(value);
    return cJSON_PrintUnformatted(json);
}

char *value_format(Value value)
{
    if (value.kind == VALUE_FACTOR)
        return g_strdup_printf("*%.15g", value.number);
    g_autoptr(cJSON) json = value_to_json(value);
    return cJSON_IsString(json) ? g_strdup(json->valuestring) : cJSON_PrintUnformatted(json);
}

/* Only where nothing is lost: "0.10" and "007" stay text. */
static bool reads_as_number(const char *text, double *number)
{
    char written[G_ASCII_DTOSTR_BUF_SIZE];
    *number = g_ascii_strtod(text, NULL);
    return isfinite(*number) && strcmp(g_ascii_formatd(written, sizeof written, "%.15g", *number), text) == 0;
}

cJSON *override_parse_value(const char *key, const char *text, GError **error)
{
    const bool is_placeholder = g_str_has_prefix(text, "{name}") || g_str_has_prefix(text, "{pod}") ||
                                g_str_has_prefix(text, "{thread}");
    double number = 0;
    if ((text[0] != '\0' && strchr("{[\"", text[0]) != NULL && !is_placeholder) ||
        g_strv_contains((const char *const[]){"true", "false", "null", NULL}, text)) {
        cJSON *json = json_parse(text, strlen(text), LIMIT_JSON_VALUES, error);
        if (json == NULL)
            g_prefix_error(error, "in the value, ");
        else
            json_strip_texts(json);
        return json;
    }
    if (strcmp(key, "topics") == 0) {
        g_auto(GStrv) names = g_strsplit_set(text, ",+", -1);
        return cJSON_CreateStringArray((const char *const *)names, (int)g_strv_length(names));
    }
    if (strcmp(key, "partition.assignment.strategy") == 0) {
        g_autofree char *names = g_strdelimit(g_strdup(text), "+", ',');
        return cJSON_CreateString(names);
    }
    if (strcmp(key, "client") != 0 && strcmp(key, "version") != 0 && reads_as_number(text, &number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(text);
}
