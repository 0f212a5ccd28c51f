#include "scenario/override/default.h"

#include <string.h>

Release override_release_in(const cJSON *owner, const char *key)
{
    const char *named = cJSON_GetStringValue(json_get(owner, key));
    const char *framework = cJSON_GetStringValue(json_get(owner, "framework"));
    Release release = release_default_client();
    const bool is_read =
        named != NULL ? release_parse(named, &release, NULL)
                      : framework != NULL && framework_parse(framework, &(FrameworkSpec){0}, &release, NULL);
    return is_read ? release : release_default_client();
}

FrameworkSpec override_framework_in(const cJSON *entry)
{
    const char *named = cJSON_GetStringValue(json_get(entry, "framework"));
    FrameworkSpec framework = {0};
    Release client = release_default_client();
    return named != NULL && framework_parse(named, &framework, &client, NULL) ? framework
                                                                              : (FrameworkSpec){0};
}

/* What a Kafka setting is when `owner`, a consumer entry or the cluster, leaves it out. */
static cJSON *default_of_setting(const cJSON *owner, const char *key)
{
    const Release release = settings_find(&BROKER_SETTINGS, key) != NULL
                                ? release_of_brokers(override_release_in(owner, "version"))
                                : override_release_in(owner, "client");
    const Setting *setting = settings_find(setting_table_of(release), key);
    if (setting == NULL || !setting_exists_in(setting, release))
        return NULL;
    union {
        ClientSettings client;
        BrokerSettings broker;
    } values = {0};
    settings_set_defaults(release, &values);
    g_autofree char *text = setting_format(setting, &values);
    return text != NULL ? cJSON_CreateString(text) : NULL;
}

cJSON *override_default(const Field *field, const cJSON *owner, const char *key)
{
    const FrameworkKind framework = override_framework_in(owner).kind;
    if (field == NULL && framework_find_setting(key) != NULL)
        return cJSON_CreateString(framework_find_setting(key)->defaults[0].value);
    if (field == NULL)
        return default_of_setting(owner, key);
    if (framework != FRAMEWORK_NONE && strcmp(key, "shutdown_timeout") == 0)
        return json_duration(framework_facts(framework)->shutdown_timeout);
    if (framework == FRAMEWORK_CONNECT && strcmp(key, "attempts") == 0)
        return NULL;
    /* Its row has no default, since a stated count also numbers the names. */
    if (strcmp(key, "count") == 0)
        return cJSON_CreateNumber(1);
    return field->fallback != NULL ? cJSON_CreateString(field->fallback) : NULL;
}

const char *override_spelling_in(const cJSON *entry, const char *key)
{
    const Setting *setting = settings_find(setting_table_of(override_release_in(entry, "client")), key);
    if (setting == NULL || setting->alias == NULL)
        return key;
    const char *other = strcmp(key, setting->name) == 0 ? setting->alias : setting->name;
    const cJSON *config = json_get(entry, "config");
    return json_given(config, key) == NULL && json_given(config, other) != NULL ? other : key;
}
