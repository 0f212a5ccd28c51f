#include "scenario/override/value.h"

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
