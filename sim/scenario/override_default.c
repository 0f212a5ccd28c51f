#include "scenario/override_default.h"

#include "scenario/read.h"

#include <string.h>

Release override_release_in(const cJSON *owner, const char *key)
{
    const char *named = cJSON_GetStringValue(json_get(owner, key));
    Release release = 0;
    return named != NULL && release_parse(named, &release, NULL) ? release : release_default_client();
}

/* What a Kafka setting is when `owner`, a consumer entry or the cluster, leaves it out. */
static cJSON *default_of_setting(const cJSON *owner, const char *key)
{
    const bool of_broker = setting_find(SIDE_BROKER, key) != NULL;
    const Release release = override_release_in(owner, of_broker ? "version" : "client");
    const SettingSide side = of_broker ? SIDE_BROKER : settings_side_of_client(release);
    const Setting *setting = setting_find(side, key);
    if (setting == NULL || !setting_exists_in(setting, release))
        return NULL;
    union {
        ClientSettings client;
        BrokerSettings broker;
    } values = {0};
    settings_fill_defaults(side, release, &values);
    g_autofree char *text = setting_format(setting, &values);
    return text != NULL ? cJSON_CreateString(text) : NULL;
}

static cJSON *default_of(const cJSON *owner, const char *key)
{
    static const struct {
        const char *key;
        int value;
    } FIELDS[] = {{"count", 1},
                  {"threads", 1},
                  {"batch", 1},
                  {"brokers", 1},
                  {"record_bytes", DEFAULT_RECORD_BYTES},
                  {"replicas", DEFAULT_REPLICAS},
                  {"latency", DEFAULT_LATENCY_MS},
                  {"coordinator_load", DEFAULT_COORDINATOR_LOAD_MS},
                  {"rate", 0},
                  {"backlog", 0},
                  {"processing", 0},
                  {"batch_cost", 0},
                  {"on_assigned", 0},
                  {"on_revoked", 0},
                  {"start", 0},
                  {"warmup", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (strcmp(FIELDS[i].key, key) == 0)
            return cJSON_CreateNumber(FIELDS[i].value);
    return default_of_setting(owner, key);
}

/* Of an autoscaler, a pool of workers or an event; NULL for any other object. */
static const Field *fields_of(const cJSON *object)
{
    const char *kind = cJSON_GetStringValue(json_get(object, "do"));
    for (EventKind event = 0; kind != NULL && event < EVENT_KIND_COUNT; event++)
        if (strcmp(kind, event_kind_name(event)) == 0)
            return EVENT_FORMS[event].fields;
    const Field *field = object->string != NULL ? fields_find(CONSUMER_FIELDS, object->string) : NULL;
    return field != NULL ? field->fields : NULL;
}

cJSON *override_default(const cJSON *object, const cJSON *owner, const char *key)
{
    const Field *field = fields_of(object) != NULL ? fields_find(fields_of(object), key) : NULL;
    if (field == NULL || field->fallback == NULL)
        return default_of(owner, key);
    /* Not by cJSON's parser, which is not for two threads at once. */
    g_autofree char *text = g_strdelimit(g_strdup(field->fallback), "\"", ' ');
    return cJSON_CreateString(g_strstrip(text));
}
