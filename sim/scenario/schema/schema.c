#include "scenario/schema/schema.h"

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

/* The key of a family's or a framework's settings among the definitions. The caller frees it. */
static char *config_definition(const char *id)
{
    return g_strconcat(id, "_config", NULL);
}

static cJSON *config_reference(const char *id)
{
    g_autofree char *definition = config_definition(id);
    return schema_reference(definition);
}

/* What an entry of this family must be: it has the family's settings, and no other family's keys. */
static cJSON *entry_of_family(const ClientFamily *family, const char *config_id)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    json_set(properties, "config", config_reference(config_id));
    for (const Field *field = CONSUMER_FIELDS; field->key != NULL; field++)
        if (!family_takes_entry_key(family, field->key))
            json_set(properties, field->key, schema_literal("{'type': 'null'}"));
    return schema;
}

/* Frameworks run on the default family, and add their settings to its own. */
static cJSON *entry_of_default_family(void)
{
    cJSON *schema = entry_of_family(family_default(), family_default()->id);
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++) {
        const char *id = framework_facts(kind)->id;
        g_autofree char *condition = g_strdup_printf("{'if': {'required': ['framework'], 'properties': "
                                                     "{'framework': {'type': 'string', 'pattern': '^%s'}}}}",
                                                     id);
        cJSON *link = schema_literal(condition);
        json_set(link, "then", entry_of_family(family_default(), id));
        json_set(link, "else", schema);
        schema = link;
    }
    return schema;
}

/* An event keeps the client and the framework of its entry unless it names others, and the schema cannot know
 * those. */
static cJSON *change_without_named_family(void)
{
    cJSON *schema = schema_literal("{'if': {'required': ['client']}}");
    cJSON *with_client = cJSON_AddArrayToObject(cJSON_AddObjectToObject(schema, "then"), "anyOf");
    cJSON *config =
        json_ensure_object(json_ensure_object(json_ensure_object(schema, "else"), "properties"), "config");
    cJSON *any = cJSON_AddArrayToObject(config, "anyOf");
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        cJSON_AddItemToArray(any, config_reference((*family)->id));
    cJSON_AddItemToArray(with_client, entry_of_family(family_default(), family_default()->id));
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++) {
        cJSON_AddItemToArray(any, config_reference(framework_facts(kind)->id));
        cJSON_AddItemToArray(with_client, entry_of_family(family_default(), framework_facts(kind)->id));
    }
    return schema;
}

/* The client decides the names of the settings. Each family but the default is one link of a chain of "if".
 */
static cJSON *consumer(bool in_event)
{
    cJSON *schema = schema_of_object(CONSUMER_FIELDS, in_event);
    cJSON *link = schema;
    for (const ClientFamily *const *family = CLIENT_FAMILIES + 1; *family != NULL; family++) {
        if (family > CLIENT_FAMILIES + 1)
            link = cJSON_AddObjectToObject(link, "else");
        g_autofree char *names = g_strjoinv("|", (char **)(*family)->spellings);
        g_autofree char *condition = g_strdup_printf(
            "{'required': ['client'], 'properties': {'client': {'type': 'string', 'pattern': '^(%s)'}}}",
            names);
        json_set(link, "if", schema_literal(condition));
        json_set(link, "then", entry_of_family(*family, (*family)->id));
    }
    json_set(link, "else", in_event ? change_without_named_family() : entry_of_default_family());
    return schema;
}

static cJSON *client_release(void)
{
    cJSON *schema = schema_literal("{'type': ['string', 'null'], 'examples': ['3.9', '2.2.2']}");
    g_autoptr(GString) names = g_string_new("");
    for (const ClientFamily *const *family = CLIENT_FAMILIES + 1; *family != NULL; family++) {
        cJSON_AddItemToArray(json_get(schema, "examples"), cJSON_CreateString(family_example(*family).text));
        for (const char *const *spelling = (*family)->spellings; *spelling != NULL; spelling++)
            g_string_append_printf(names, "%s%s", names->len > 0 ? "|" : "", *spelling);
    }
    g_autofree char *pattern =
        g_strdup_printf("^((%s)|((%s)-)?" RELEASE_PATTERN ")$", names->str, names->str);
    cJSON_AddStringToObject(schema, "pattern", pattern);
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
        [TAKES_CLIENT] = client_release(),
        [TAKES_FRAMEWORK] =
            with_pattern("{'type': ['string', 'null'], 'examples': ['spring', 'spring-3.3', 'connect']}",
                         "^(spring|connect)(-" RELEASE_PATTERN ")?$"),
        [TAKES_BROKER_RELEASE] =
            with_pattern("{'type': ['string', 'null'], 'examples': ['3.9', '4.1']}", "^" RELEASE_PATTERN "$"),
        [TAKES_BROKER_CONFIG] = schema_of_config(release_of_brokers(release_default_client())),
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
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        g_autofree char *definition = config_definition((*family)->id);
        json_set(all, definition, schema_of_config(release_default_of(*family)));
    }
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++) {
        g_autofree char *definition = config_definition(framework_facts(kind)->id);
        json_set(all, definition, schema_of_framework_config(kind));
    }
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
