#include "scenario/schema/schema.h"

#define RDKAFKA_NAMES "(librdkafka|confluent-kafka-(python|go|dotnet))"
#define RELEASE_PATTERN "[0-9]+(\\.[0-9]+){1,3}"

static cJSON *with_pattern(const char *json, const char *pattern)
{
    cJSON *schema = schema_literal(json);
    cJSON_AddStringToObject(schema, "pattern", pattern);
    return schema;
}

static cJSON *duration(const char *types_and_examples, const char *pattern)
{
    cJSON *schema = with_pattern(types_and_examples, pattern);
    cJSON_AddNumberToObject(schema, "minimum", 0);
    cJSON_AddStringToObject(schema, "patternErrorMessage",
                            "A duration is milliseconds, or a number and one unit: us, ms, s, m, h or d.");
    return schema;
}

/* An object whose `key` names its form. Returns the form's schema. */
static cJSON *add_form(cJSON *schema, const char *key, const char *name, const FieldSet *form)
{
    if (json_get(schema, "allOf") == NULL) {
        schema_add_strings(schema, "required", (const char *const[]){key, NULL});
        json_set(json_ensure_object(schema, "properties"), key,
                 schema_literal("{'enum': [], 'enumDescriptions': []}"));
        cJSON_AddArrayToObject(schema, "allOf");
    }
    const cJSON *choice = json_get(json_get(schema, "properties"), key);
    cJSON_AddItemToArray(json_get(choice, "enum"), cJSON_CreateString(name));
    cJSON_AddItemToArray(json_get(choice, "enumDescriptions"), cJSON_CreateString(form->help));
    g_autofree char *text = g_strdup_printf(
        "{'if': {'type': 'object', 'required': ['%s'], 'properties': {'%s': {'const': '%s'}}}}", key, key,
        name);
    cJSON *branch = schema_literal(text);
    json_set(branch, "then", schema_of_object(form->fields, false));
    cJSON_AddItemToArray(json_get(schema, "allOf"), branch);
    return json_get(branch, "then");
}

static cJSON *distribution(void)
{
    cJSON *schema = duration("{'type': ['number', 'string', 'object', 'null'], 'examples': ['5ms', "
                             "{'distribution': 'lognormal', 'median': '4ms', 'p99': '60ms'}]}",
                             "^" SCHEMA_DURATION_PATTERN "$");
    cJSON *last = NULL;
    for (int i = 0; DISTRIBUTION_NAMES[i] != NULL; i++)
        last = add_form(schema, "distribution", DISTRIBUTION_NAMES[i], &DISTRIBUTION_FORMS[i]);
    json_set(json_ensure_object(last, "patternProperties"), PERCENTILE_PATTERN, schema_reference("duration"));
    cJSON_AddNumberToObject(last, "minProperties", 3);
    return schema;
}

static cJSON *event(void)
{
    cJSON *schema = schema_literal("{'type': 'object'}");
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        add_form(schema, "do", event_kind_name(kind), &EVENT_FORMS[kind]);
    return schema;
}

/* The client decides the names of the settings. An event that names none keeps the entry's, unknown here. */
static cJSON *consumer(bool in_event)
{
    cJSON *schema = schema_of_object(CONSUMER_FIELDS, in_event);
    json_set(schema, "if",
             schema_literal("{'required': ['client'], 'properties': {'client': {'type': 'string', 'pattern': "
                            "'^" RDKAFKA_NAMES "'}}}"));
    json_set(schema, "then",
             schema_literal("{'properties': {'config': {'$ref': '#/definitions/librdkafka_config'}}}"));
    cJSON *java = schema_literal("{'properties': {'config': {'$ref': '#/definitions/java_config'}, 'batch': "
                                 "{'type': 'null'}, 'rebalance_callback': {'type': 'null'}}}");
    if (!in_event) {
        json_set(schema, "else", java);
        return schema;
    }
    json_set(schema, "else",
             schema_literal(
                 "{'if': {'required': ['client']}, 'else': {'properties': {'config': {'anyOf': [{'$ref': "
                 "'#/definitions/java_config'}, {'$ref': '#/definitions/librdkafka_config'}]}}}}"));
    json_set(json_get(schema, "else"), "then", java);
    return schema;
}

static cJSON *metric_value(const char *types)
{
    return with_pattern(types, "^-?" SCHEMA_DURATION_PATTERN "$");
}

static cJSON *bound(void)
{
    cJSON *schema = metric_value("{'type': ['number', 'string', 'object', 'null'], 'minProperties': 1, "
                                 "'additionalProperties': false}");
    for (const Field *field = BOUND_FIELDS; field->key != NULL; field++) {
        cJSON *end = metric_value("{'type': ['number', 'string', 'null']}");
        cJSON_AddStringToObject(end, "description", field->help);
        json_set(json_ensure_object(schema, "properties"), field->key, end);
    }
    return schema;
}

static cJSON *expect(void)
{
    cJSON *schema = schema_literal("{'type': ['object', 'null'], 'additionalProperties': false}");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        json_set(json_ensure_object(schema, "properties"), metric_name(metric), schema_reference("bound"));
    return schema;
}

static cJSON *definitions(void)
{
    cJSON *parts[TAKES_COUNT] = {
        [TAKES_DURATION] =
            duration("{'type': ['number', 'string', 'null'], 'examples': ['500ms', '30s', '10m']}",
                     "^" SCHEMA_DURATION_PATTERN "$"),
        [TAKES_DURATION_OR_NEVER] =
            duration("{'type': ['number', 'string', 'null'], 'examples': ['30s', 'never']}",
                     "^(never|" SCHEMA_DURATION_PATTERN ")$"),
        [TAKES_DISTRIBUTION] = distribution(),
        [TAKES_SHARE] = with_pattern("{'type': ['integer', 'string', 'null'], 'minimum': 0}",
                                     "^([0-9]+|(100|[0-9]{1,2}) *%)$"),
        [TAKES_POINT] = schema_literal("{'type': 'array', 'minItems': 2, 'maxItems': 2, 'items': [{'$ref': "
                                       "'#/definitions/duration'}, {'type': 'number', 'minimum': 0}]}"),
        [TAKES_CLIENT] =
            with_pattern("{'type': ['string', 'null'], 'examples': ['3.9', '2.2.2', 'librdkafka-2.6']}",
                         "^(" RDKAFKA_NAMES "|(" RDKAFKA_NAMES "-)?" RELEASE_PATTERN ")$"),
        [TAKES_BROKER_RELEASE] =
            with_pattern("{'type': ['string', 'null'], 'examples': ['3.9', '4.1']}", "^" RELEASE_PATTERN "$"),
        [TAKES_BROKER_CONFIG] = schema_of_config(SIDE_BROKER),
        [TAKES_CLIENT_CONFIG] = schema_literal("{'type': ['object', 'null']}"),
        [TAKES_CONSUMER] = consumer(false),
        [TAKES_CONSUMER_CHANGE] = consumer(true),
        [TAKES_EVENT] = event(),
        [TAKES_EXPECT] = expect(),
        [TAKES_MARKS] = schema_literal("{'type': ['object', 'null']}"),
    };
    cJSON *all = cJSON_CreateObject();
    for (Takes takes = TAKES_DURATION; takes < TAKES_COUNT; takes++)
        json_set(all, schema_definition_name(takes), parts[takes]);
    json_set(all, "bound", bound());
    json_set(all, "java_config", schema_of_config(SIDE_CLIENT));
    json_set(all, "librdkafka_config", schema_of_config(SIDE_RDKAFKA));
    return all;
}

cJSON *scenario_schema(void)
{
    cJSON *schema = schema_literal("{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'A "
                                   "scenario of rebalsim', '$comment': 'Made by: rebalsim schema'}");
    g_autoptr(cJSON) top = schema_of_object(SCENARIO_FIELDS, false);
    while (top->child != NULL)
        cJSON_AddItemToArray(schema, cJSON_DetachItemViaPointer(top, top->child)); /* it keeps its key */
    json_set(schema, "type", cJSON_CreateString("object"));
    json_set(schema, "definitions", definitions());
    return schema;
}
