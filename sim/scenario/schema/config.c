/* From a table of Kafka's settings to the schema of a "config". Any value may be text, as in a properties
 * file. */
#include "scenario/schema/schema.h"

#include <string.h>

static void add_number(cJSON *schema, const Setting *setting)
{
    schema_add_strings(schema, "type", (const char *const[]){"integer", "string", "null", NULL});
    cJSON_AddNumberToObject(schema, "minimum", (double)setting->least);
    cJSON_AddNumberToObject(schema, "maximum", setting->most > 0 ? (double)setting->most : INT32_MAX);
    cJSON_AddStringToObject(schema, "pattern",
                            setting->type == SETTING_MILLIS ? "^-?" SCHEMA_DURATION_PATTERN "$"
                                                            : "^-?" SCHEMA_NUMBER_PATTERN "$");
}

/* JSON Schema's patterns have no flag to ignore case. */
static void append_word(GString *pattern, const Setting *setting, const char *word)
{
    g_string_append(pattern, pattern->len > strlen("^(") ? "|" : "");
    for (const char *c = word; *c != '\0'; c++) {
        if (g_ascii_isalpha(*c) && !setting->minds_case)
            g_string_append_printf(pattern, "[%c%c]", g_ascii_tolower(*c), g_ascii_toupper(*c));
        else
            g_string_append_c(pattern, *c);
    }
}

static void add_words(cJSON *schema, const Setting *setting)
{
    const bool is_boolean = setting->type == SETTING_BOOLEAN;
    const char *const *words = is_boolean ? (const char *const[]){"true", "false", NULL} : setting->choices;
    g_autoptr(GString) pattern = g_string_new("^(");
    for (const char *const *word = words; *word != NULL; word++)
        append_word(pattern, setting, *word);
    for (const Synonym *synonym = setting->synonyms; synonym != NULL && synonym->word != NULL; synonym++)
        append_word(pattern, setting, synonym->word);
    schema_add_strings(
        schema, "type",
        (const char *const[]){"string", "null", g_strv_contains(words, "true") ? "boolean" : NULL, NULL});
    cJSON_AddStringToObject(schema, "pattern", g_string_append(pattern, ")$")->str);
    if (!is_boolean)
        schema_add_strings(schema, "examples", words);
}

/* The alternatives of a pattern for one assignor. `own` has the family's spellings. */
static char *any_assignor(const char *const *own, Release release)
{
    const AssignorTable *table = release.family->assignors;
    g_autofree char *joined = g_strjoinv("|", (char **)own);
    GString *any = g_string_new(joined);
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT && table->takes_wire_names; assignor++)
        if (table->rows[assignor].name != NULL)
            g_string_append_printf(any, "|%s|%s", assignor_wire_name(assignor),
                                   assignor_class_name(assignor));
    return g_string_free(any, FALSE);
}

static void add_assignors(cJSON *schema, Release release)
{
    const char *names[ASSIGNOR_COUNT + 1] = {0};
    int count = 0;
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++)
        if (assignor_list_parse(assignor_name(assignor, release), release, &(AssignorList){0}, NULL))
            names[count++] = assignor_name(assignor, release);
    g_autofree char *any = any_assignor(names, release);
    const char *package = release.family->assignors->package;
    g_autofree char *escaped = g_regex_escape_string(package != NULL ? package : "", -1);
    g_autofree char *one =
        package != NULL ? g_strdup_printf(" *(%s)?(%s) *", escaped, any) : g_strdup_printf(" *(%s) *", any);
    g_autofree char *pattern = g_strdup_printf("^%s(,%s)*$", one, one);
    cJSON *item = schema_literal("{'type': 'string'}");
    for (cJSON **part = (cJSON *[]){schema, item, NULL}; *part != NULL; part++) {
        cJSON_AddStringToObject(*part, "pattern", pattern);
        schema_add_strings(*part, "examples", names);
    }
    schema_add_strings(schema, "type", (const char *const[]){"string", "array", "null", NULL});
    json_set(schema, "items", item);
}

/* The default is that of the newest release; the description says when it came. */
static void add_description(cJSON *schema, const Setting *setting, Release release)
{
    const SettingDefault *newest = setting_default_in(setting, release);
    g_autoptr(GString) text = g_string_new(setting->help);
    if (setting->since > 0)
        g_string_append_printf(text, " Since %s.", release_name(release_at(release, setting->since)).text);
    if (newest != NULL && newest > setting->defaults && newest->from > setting->since)
        g_string_append_printf(text, " The default was %s before %s.", newest[-1].value,
                               release_name(release_at(release, newest->from)).text);
    cJSON_AddStringToObject(schema, "description", text->str);
    if (newest == NULL || newest->value[0] == '\0')
        return;
    cJSON *value = cJSON_ParseWithOpts(newest->value, NULL, true);
    json_set(schema, "default", value != NULL ? value : cJSON_CreateString(newest->value));
}

static cJSON *schema_of_setting(const Setting *setting, Release release)
{
    cJSON *schema = cJSON_CreateObject();
    add_description(schema, setting, release);
    if (setting->type == SETTING_MILLIS || setting->type == SETTING_INTEGER)
        add_number(schema, setting);
    else if (setting->type == SETTING_BOOLEAN || setting->type == SETTING_CHOICE)
        add_words(schema, setting);
    else if (setting->type == SETTING_ASSIGNORS)
        add_assignors(schema, release);
    else
        schema_add_strings(schema, "type",
                           (const char *const[]){"string", "number", "boolean", "null", NULL});
    return schema;
}

static void add_unmodelled(cJSON *schema, const UnmodelledSetting *row)
{
    g_autofree char *text =
        row->effect != NULL
            ? g_strdup_printf("Ignored with a warning: rebalsim does not model %s.", row->effect)
            : g_strdup("It has no bearing on rebalancing.");
    cJSON *property = cJSON_CreateObject();
    cJSON_AddStringToObject(property, "description", text);
    g_autoptr(GString) pattern = g_string_new(row->pattern);
    g_string_replace(pattern, ".", "\\.", 0);
    if (g_string_replace(pattern, "*", ".*", 0) > 0)
        json_set(json_ensure_object(schema, "patternProperties"),
                 g_string_append(g_string_prepend(pattern, "^"), "$")->str, property);
    else if (json_get(json_get(schema, "properties"), row->pattern) == NULL)
        json_set(json_get(schema, "properties"), row->pattern, property);
    else
        cJSON_Delete(property);
}

/* A change of client unsets the settings of the family that it leaves. They are allowed by a pattern, so that
 * an editor does not offer them for completion. */
static void allow_unsetting(cJSON *schema, const ClientFamily *family)
{
    g_autoptr(GString) pattern = g_string_new("^(");
    for (const ClientFamily *const *other = CLIENT_FAMILIES; *other != NULL; other++)
        for (const Setting *theirs = (*other)->settings->rows; theirs->name != NULL; theirs++)
            if (!settings_accept(family->settings, theirs->name) &&
                json_get(json_get(schema, "properties"), theirs->name) == NULL)
                g_string_append_printf(pattern, "%s|", theirs->name);
    if (!g_str_has_suffix(pattern->str, "|"))
        return;
    g_string_replace(g_string_append(g_string_truncate(pattern, pattern->len - 1), ")$"), ".", "\\.", 0);
    json_set(json_ensure_object(schema, "patternProperties"), pattern->str,
             schema_literal("{'description': 'A setting of another client family.', 'type': 'null'}"));
}

static void allow_share_settings(cJSON *schema, Release release)
{
    for (const ShareSetting *row = setting_table_of(release)->share_only; row != NULL && row->name != NULL;
         row++) {
        g_autofree char *text =
            g_strdup_printf("Ignored with a warning: only share groups read it. It is refused before %s.",
                            release_name(release_at(release, row->since)).text);
        cJSON_AddStringToObject(json_ensure_object(json_get(schema, "properties"), row->name), "description",
                                text);
    }
}

static void add_table(cJSON *schema, const SettingTable *table, Release release)
{
    for (const Setting *setting = table->rows; setting->name != NULL; setting++)
        for (const char *const *name = (const char *const[]){setting->name, setting->alias, NULL};
             *name != NULL; name++)
            json_set(json_get(schema, "properties"), *name, schema_of_setting(setting, release));
    for (const UnmodelledSetting *row = table->unmodelled; row->pattern != NULL; row++)
        add_unmodelled(schema, row);
}

cJSON *schema_of_config(Release release)
{
    cJSON *schema =
        schema_literal("{'type': ['object', 'null'], 'additionalProperties': false, 'properties': {}}");
    add_table(schema, setting_table_of(release), release);
    allow_share_settings(schema, release);
    if (release.family != NULL)
        allow_unsetting(schema, release.family);
    return schema;
}

cJSON *schema_of_framework_config(FrameworkKind kind)
{
    cJSON *schema = schema_of_config(release_default_client());
    add_table(schema, framework_facts(kind)->settings, release_default_client());
    return schema;
}
