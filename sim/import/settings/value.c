#include "import/settings/value.h"

#include "engine/micros.h"
#include "engine/text.h"
#include "engine/units.h"
#include "import/core/state.h"
#include "kafka/spelling.h"

#include <math.h>
#include <string.h>

/* Takes the package off the names of Kafka's own classes. It also reads "[class a.B, class c.D]", as a log
 * prints it. */
static char *short_class_names(const char *text)
{
    g_autofree char *bare = g_strdelimit(g_strdup(text), "[]", ' ');
    g_auto(GStrv) names = g_strsplit(bare, ",", -1);
    GString *list = g_string_new("");
    for (char **name = names; *name != NULL; name++) {
        const char *dot = strrchr(g_strstrip(*name), '.');
        const bool is_kafkas = strstr(*name, family_default()->assignors->package) != NULL;
        g_string_append_printf(list, "%s%s", name > names ? "," : "", is_kafkas ? dot + 1 : *name);
    }
    return g_string_free(list, FALSE);
}

cJSON *setting_value_accepted(const Import *import, const Setting *setting, const char *text)
{
    g_assert(setting->type != SETTING_TEXT);
    ClientSettings values = {0};
    int64_t number = 0;
    const bool is_list = setting->type == SETTING_ASSIGNORS;
    g_autofree char *word = is_list ? short_class_names(text) : g_ascii_strdown(text, -1);
    if (!setting_parse(setting, is_list ? word : text, release_default_of(import->family), &values, NULL))
        return NULL;
    if (setting->type == SETTING_BOOLEAN)
        return cJSON_CreateBool(G_STRUCT_MEMBER(bool, &values, setting->field));
    if (setting->type == SETTING_MILLIS || setting->type == SETTING_INTEGER)
        return text_to_integer(text, INT32_MIN, INT32_MAX, &number) ? cJSON_CreateNumber((double)number)
                                                                    : NULL;
    return cJSON_CreateString(spelling_kafkas_value(import->family, setting->name, word));
}

cJSON *setting_value_meant(const Import *import, const Setting *setting, const char *text)
{
    if (setting->type == SETTING_TEXT || strnlen(text, LIMIT_VALUE_LENGTH) == LIMIT_VALUE_LENGTH)
        return NULL;
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(text), "\"';", ' '));
    g_autofree char *lower = g_ascii_strdown(bare, -1);
    double length_us = 0;
    if (setting->type != SETTING_MILLIS || !units_parse_duration(lower, &length_us))
        return setting_value_accepted(import, setting, setting->type == SETTING_ASSIGNORS ? bare : lower);
    g_autofree char *millis = g_strdup_printf("%.15g", round(length_us) / MILLISECOND);
    return setting_value_accepted(import, setting, millis);
}

char *setting_value_rule(const Import *import, const Setting *setting)
{
    if (setting->type == SETTING_CHOICE)
        return g_strjoinv(" or ", (char **)setting->choices + (setting->choices[0][0] == '\0'));
    if (setting->type == SETTING_BOOLEAN)
        return g_strdup("true or false");
    if (setting->type == SETTING_ASSIGNORS)
        return g_strdup(import->family->files.assignor_rule != NULL
                            ? import->family->files.assignor_rule
                            : "a list of the library's own assignors, with commas");
    return g_strdup_printf("a whole number%s from %d to %d, in digits alone",
                           setting->type == SETTING_MILLIS ? " of milliseconds" : "", (int)setting->least,
                           setting->most > 0 ? (int)setting->most : INT32_MAX);
}

char *setting_value_text(const cJSON *value)
{
    return value == NULL           ? NULL
           : cJSON_IsString(value) ? g_strdup(value->valuestring)
                                   : cJSON_PrintUnformatted(value);
}
