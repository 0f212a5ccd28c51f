#include "scenario/override/default.h"

#include <string.h>

Release override_release_in(const cJSON *owner, const char *key)
{
    const char *named = cJSON_GetStringValue(json_get(owner, key));
    Release release = {0};
    return named != NULL && release_parse(named, &release, NULL) ? release : release_default_client();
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
    if (field == NULL)
        return default_of_setting(owner, key);
    /* Its row has no default, since a stated count also numbers the names. */
    if (strcmp(key, "count") == 0)
        return cJSON_CreateNumber(1);
    return field->fallback != NULL ? cJSON_CreateString(field->fallback) : NULL;
}
