#include "kafka/spelling.h"

#include <string.h>

/* Kafka's names are small letters and dots. */
bool spelling_is_own(const Setting *setting)
{
    return setting != NULL && setting->alias != NULL &&
           setting->name[strspn(setting->name, G_CSET_a_2_z ".")] != '\0';
}

const char *spelling_own(const ClientFamily *family, const char *key)
{
    const Setting *setting = settings_find(family->settings, key);
    return spelling_is_own(setting) ? setting->name : key;
}

const char *spelling_kafkas(const ClientFamily *family, const char *key)
{
    const Setting *setting = settings_find(family->settings, key);
    return spelling_is_own(setting) ? setting->alias : key;
}

bool spelling_means(const char *name, const char *kafkas)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if (strcmp(spelling_kafkas(*family, name), kafkas) == 0)
            return true;
    return false;
}

/* Kafka's word for each value comes before any other. */
static const Synonym *kafkas_words(const ClientFamily *family, const char *key)
{
    static const Synonym none[] = {{0}};
    const Setting *setting = settings_find(family->settings, key);
    const bool has_own_words = spelling_is_own(setting) && setting->synonyms != NULL &&
                               !g_strv_contains(setting->choices, "earliest");
    return has_own_words ? setting->synonyms : none;
}

const char *spelling_own_value(const ClientFamily *family, const char *key, const char *value)
{
    for (const Synonym *row = kafkas_words(family, key); row->word != NULL; row++)
        if (g_ascii_strcasecmp(row->word, value) == 0)
            return row->means;
    return value;
}

const char *spelling_kafkas_value(const ClientFamily *family, const char *key, const char *value)
{
    const char *own = spelling_own_value(family, key, value);
    for (const Synonym *row = kafkas_words(family, key); row->word != NULL; row++)
        if (g_ascii_strcasecmp(row->means, own) == 0)
            return row->word;
    return value;
}

char *spelling_translate(const ClientFamily *family, const char *text)
{
    GString *spelt = g_string_new(text);
    for (const Setting *setting = family->settings->rows; setting->name != NULL; setting++) {
        for (const Synonym *row = kafkas_words(family, setting->name); row->word != NULL; row++) {
            g_autofree char *kafkas = g_strconcat(setting->alias, "=", row->word, NULL);
            g_autofree char *own = g_strconcat(setting->name, "=", row->means, NULL);
            g_string_replace(spelt, kafkas, own, 0);
        }
        if (spelling_is_own(setting))
            g_string_replace(spelt, setting->alias, setting->name, 0);
    }
    return g_string_free(spelt, FALSE);
}
