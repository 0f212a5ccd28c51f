/* From a table of fields to its schema. Each keyword of JSON Schema binds one type only, so a field that
 * takes several is one schema with a list of types, which gives editors better messages than "anyOf" does. */
#include "scenario/scenario_limits.h"
#include "scenario/schema/schema.h"

static const char *const DEFINITIONS[TAKES_COUNT] = {
    [TAKES_DURATION] = "duration",
    [TAKES_DURATION_OR_NEVER] = "duration_or_never",
    [TAKES_DISTRIBUTION] = "distribution",
    [TAKES_SHARE] = "pod_share",
    [TAKES_POINT] = "point",
    [TAKES_CLIENT] = "client_release",
    [TAKES_FRAMEWORK] = "framework_release",
    [TAKES_BROKER_RELEASE] = "broker_release",
    [TAKES_BROKER_CONFIG] = "broker_config",
    [TAKES_CLIENT_CONFIG] = "client_config",
    [TAKES_CONSUMER] = "consumer",
    [TAKES_CONSUMER_CHANGE] = "consumer_change",
    [TAKES_EVENT] = "event",
    [TAKES_EXPECT] = "expect",
    [TAKES_MARKS] = "assumed",
};

const char *schema_definition_name(Takes takes)
{
    return DEFINITIONS[takes];
}

cJSON *schema_literal(const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    cJSON *parsed = cJSON_Parse(text);
    g_assert(parsed != NULL);
    return parsed;
}

void schema_add_strings(cJSON *schema, const char *key, const char *const *strings)
{
    json_set(schema, key, cJSON_CreateStringArray(strings, (int)g_strv_length((char **)strings)));
}

cJSON *schema_reference(const char *definition)
{
    g_autofree char *path = g_strconcat("#/definitions/", definition, NULL);
    cJSON *reference = cJSON_CreateObject();
    cJSON_AddStringToObject(reference, "$ref", path);
    return reference;
}

static void append_to(cJSON *schema, const char *key, cJSON *item)
{
    cJSON_AddItemToArray(
        json_get(schema, key) != NULL ? json_get(schema, key) : cJSON_AddArrayToObject(schema, key), item);
}

static void allow(cJSON *schema, const char *type)
{
    append_to(schema, "type", cJSON_CreateString(type));
}

static void add_single_values(cJSON *schema, const Field *field, bool may_be_null)
{
    static const char *const types[] = {[TAKES_TEXT] = "string",
                                        [TAKES_WHOLE] = "integer",
                                        [TAKES_NUMBER] = "number",
                                        [TAKES_FLAG] = "boolean"};
    const bool is_number = field->takes == TAKES_WHOLE || field->takes == TAKES_NUMBER;
    if (field->takes != TAKES_ONLY_PARTS)
        allow(schema, types[field->takes]);
    if (field->most > 0 || field->takes == TAKES_WHOLE) {
        cJSON_AddNumberToObject(schema, is_number ? "minimum" : "minItems", field->least);
        cJSON_AddNumberToObject(schema, is_number ? "maximum" : "maxItems", field->most);
    }
    if (field->words == NULL)
        return;
    allow(schema, "string");
    schema_add_strings(schema, is_number ? "examples" : "enum", field->words);
    g_autofree char *words = g_strjoinv("|", (char **)field->words);
    g_autofree char *pattern = g_strconcat("^(", words, ")$", NULL);
    if (is_number)
        cJSON_AddStringToObject(schema, "pattern", pattern);
    else if (may_be_null)
        append_to(schema, "enum", cJSON_CreateNull());
}

static cJSON *given(const char *key)
{
    cJSON *schema = cJSON_CreateObject();
    append_to(schema, "required", cJSON_CreateString(key));
    json_set(json_ensure_object(schema, "properties"), key, schema_literal("{'not': {'type': 'null'}}"));
    return schema;
}

static cJSON *default_of(const Field *field)
{
    cJSON *value = field->takes != TAKES_CLIENT ? cJSON_ParseWithOpts(field->fallback, NULL, true) : NULL;
    return value != NULL ? value : cJSON_CreateString(field->fallback);
}

/* An object is a distribution if it has the name or a parameter of one. */
static cJSON *one_or_by_topic(const char *definition)
{
    cJSON *schema =
        schema_literal("{'if': {'type': 'object', 'minProperties': 1, 'propertyNames': {'not': {'pattern': "
                       "'^(distribution|mean|median|min|max|value|shape|p[0-9.]+)$'}}}}");
    json_set(json_ensure_object(schema, "then"), "additionalProperties", schema_reference(definition));
    json_set(schema, "else", schema_reference(definition));
    return schema;
}

/* The tables nest a few deep, and never in themselves. */
/* NOLINTBEGIN(misc-no-recursion) */
static cJSON *schema_of_field(const Field *field, bool in_event);

static void add_properties(cJSON *schema, const Field *fields, bool in_event)
{
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    for (const Field *field = fields; field->key != NULL; field++) {
        if (in_event && field->is_fixed)
            continue;
        json_set(properties, field->key, schema_of_field(field, in_event));
        if (field->required)
            append_to(schema, "required", cJSON_CreateString(field->key));
        if (field->one_of && json_get(schema, "if") == NULL)
            json_set(schema, "if", schema_literal("{'type': 'object'}"));
        if (field->one_of)
            append_to(json_ensure_object(schema, "then"), "oneOf", given(field->key));
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
}

static cJSON *schema_of_field(const Field *field, bool in_event)
{
    const bool may_be_null = field->key != NULL && !field->required;
    cJSON *schema = cJSON_CreateObject();
    if (field->help != NULL)
        cJSON_AddStringToObject(schema, "description", field->help);
    if (field->fallback != NULL && !in_event)
        json_set(schema, "default", default_of(field));
    if (DEFINITIONS[field->takes] != NULL) {
        append_to(schema, "allOf",
                  field->by_topic ? one_or_by_topic(DEFINITIONS[field->takes])
                                  : schema_reference(DEFINITIONS[field->takes]));
        if (!may_be_null)
            json_set(schema, "not", schema_literal("{'type': 'null'}"));
        return schema;
    }
    add_single_values(schema, field, may_be_null);
    if (field->fields != NULL || field->named != NULL)
        allow(schema, "object");
    if (field->fields != NULL)
        add_properties(schema, field->fields, false);
    if (field->named != NULL) {
        cJSON *names = cJSON_AddObjectToObject(schema, "propertyNames");
        cJSON_AddStringToObject(names, "pattern", "^[A-Za-z0-9._-]+$");
        cJSON_AddNumberToObject(names, "maxLength", LIMIT_NAME_LENGTH);
        cJSON_AddNumberToObject(schema, "minProperties", 1);
        json_set(schema, "additionalProperties", schema_of_field(field->named, false));
    }
    if (field->items != NULL) {
        allow(schema, "array");
        json_set(schema, "items", schema_of_field(field->items, false));
    }
    if (may_be_null)
        allow(schema, "null");
    return schema;
}
/* NOLINTEND(misc-no-recursion) */

cJSON *schema_of_object(const Field *fields, bool in_event)
{
    cJSON *schema = schema_literal("{'type': ['object', 'null']}");
    add_properties(schema, fields, in_event);
    return schema;
}
