#include "kafka/settings.h"

#include "engine/failure.h"
#include "kafka/family.h"

#include <math.h>
#include <string.h>

const SettingTable *setting_table_of(Release release)
{
    return release.family != NULL ? release.family->settings : &BROKER_SETTINGS;
}

const Setting *settings_find(const SettingTable *table, const char *name)
{
    for (const Setting *setting = table->rows; setting->name != NULL; setting++)
        if (strcmp(setting->name, name) == 0 || g_strcmp0(setting->alias, name) == 0)
            return setting;
    return NULL;
}

const UnmodelledSetting *settings_find_unmodelled(const SettingTable *table, const char *name)
{
    for (const UnmodelledSetting *row = table->unmodelled; row->pattern != NULL; row++)
        if (g_pattern_match_simple(row->pattern, name))
            return row;
    return NULL;
}

bool settings_accept(const SettingTable *table, const char *name)
{
    return settings_find(table, name) != NULL || settings_find_unmodelled(table, name) != NULL;
}

const char *settings_name_of(const SettingTable *table, size_t field)
{
    for (const Setting *setting = table->rows; setting->name != NULL; setting++)
        if (setting->field == field)
            return setting->name;
    return NULL;
}

bool setting_exists_in(const Setting *setting, Release release)
{
    return release.version >= setting->since;
}

const SettingDefault *setting_default_in(const Setting *setting, Release release)
{
    const SettingDefault *latest = NULL;
    for (int i = 0; i < SETTING_MAX_DEFAULTS && setting->defaults[i].value != NULL; i++)
        if (setting->defaults[i].from <= release.version)
            latest = &setting->defaults[i];
    return latest;
}

bool setting_is_share_only(const char *name, Release release)
{
    if (release.family == NULL)
        return false;
    const Release since = family_share_only_since(release.family, name);
    return release_exists(since) && release.version >= since.version;
}

void settings_set_defaults(Release release, void *values)
{
    for (const Setting *setting = setting_table_of(release)->rows; setting->name != NULL; setting++) {
        const SettingDefault *row = setting_default_in(setting, release);
        if (row != NULL && !setting_parse(setting, row->value, release, values, NULL))
            g_error("the default of %s is not valid", setting->name);
    }
}

/* Unless its row says otherwise, a number must fit an int of 32 bits. */
static bool check_whole(const Setting *setting, const char *text, Release release, double number,
                        GError **error)
{
    if (number != floor(number))
        return refuse(error, "\"%.40s\" is not a whole number%s", text,
                      setting->type == SETTING_MILLIS ? " of milliseconds" : "");
    const int64_t most = setting->most > 0 ? setting->most : INT32_MAX;
    if (number < (double)setting->least || number > (double)most)
        return refuse(error, "%.40s is outside what %s accepts, %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                      text, setting_table_of(release)->checker, (gint64)setting->least, (gint64)most);
    return true;
}

static bool parse_millis(const Setting *setting, const char *text, Release release, Micros *value,
                         GError **error)
{
    double length_us = 0;
    if (!units_parse_duration(text, &length_us))
        return refuse(error, "\"%.40s\" is not a duration; give milliseconds, or a unit: ms, s, m or h",
                      text);
    if (!check_whole(setting, text, release, round(length_us) / MILLISECOND, error))
        return false;
    *value = llround(length_us);
    return true;
}

static bool parse_integer(const Setting *setting, const char *text, Release release, int64_t *value,
                          GError **error)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0')
        return refuse(error, "\"%.40s\" is not a number", text);
    if (!check_whole(setting, text, release, number, error))
        return false;
    *value = (int64_t)number;
    return true;
}

static bool parse_choice(const Setting *setting, const char *text, int *value, GError **error)
{
    const char *const *choices = setting->choices;
    for (*value = 0; choices[*value] != NULL; ++*value)
        if (g_ascii_strcasecmp(choices[*value], text) == 0)
            return !setting->minds_case || strcmp(choices[*value], text) == 0 ||
                   refuse(error, "Kafka knows \"%s\" only in small letters, as \"%s\"", text,
                          choices[*value]);
    if (setting->field == CLIENT_FIELD(offset_reset) && g_str_has_prefix(text, "by_duration:"))
        return refuse(error, "a reset by duration is not modelled; use earliest or latest");
    if (g_strcmp0(setting->name, "group.protocol") == 0 &&
        (g_ascii_strcasecmp(text, "share") == 0 || g_ascii_strcasecmp(text, "streams") == 0))
        return refuse(
            error,
            "rebalsim does not model share groups or Kafka Streams; a consumer takes classic or consumer");
    Nearest nearest = {.typed = text};
    nearest_offer_all(&nearest, choices);
    return refuse_unknown(error, "value", &nearest);
}

static bool parse_boolean(const char *text, bool *value, GError **error)
{
    static const char *const choices[] = {"false", "true", NULL};
    int choice = 0;
    bool valid = parse_choice(&(Setting){.choices = choices}, text, &choice, error);
    *value = choice == 1;
    return valid;
}

bool setting_parse(const Setting *setting, const char *text, Release release, void *values, GError **error)
{
    void *field = G_STRUCT_MEMBER_P(values, setting->field);
    for (const Synonym *synonym = setting->synonyms; synonym != NULL && synonym->word != NULL; synonym++)
        if (g_ascii_strcasecmp(synonym->word, text) == 0)
            text = synonym->means;
    switch (setting->type) {
    case SETTING_MILLIS:
        return parse_millis(setting, text, release, field, error);
    case SETTING_INTEGER:
        return parse_integer(setting, text, release, field, error);
    case SETTING_BOOLEAN:
        return parse_boolean(text, field, error);
    case SETTING_CHOICE:
        return parse_choice(setting, text, field, error);
    case SETTING_ASSIGNORS:
        return assignor_list_parse(text, release, field, error);
    case SETTING_TEXT:
        break;
    }
    *(const char **)field = text;
    return (int64_t)strlen(text) >= setting->least || refuse(error, "it must not be empty");
}

char *setting_format(const Setting *setting, const void *values)
{
    const void *field = (const char *)values + setting->field;
    switch (setting->type) {
    case SETTING_MILLIS:
        return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)(*(const Micros *)field / MILLISECOND));
    case SETTING_INTEGER:
        return g_strdup_printf("%" G_GINT64_FORMAT, (gint64) * (const int64_t *)field);
    case SETTING_BOOLEAN:
        return g_strdup(*(const bool *)field ? "true" : "false");
    case SETTING_CHOICE:
        return g_strdup(setting->choices[*(const int *)field]);
    case SETTING_ASSIGNORS:
        return assignor_table_format(setting->assignors, field);
    case SETTING_TEXT:
        break;
    }
    return g_strdup(*(const char *const *)field);
}
