/* Applies an override: finds the places that its key stands for, and writes the value into each. */
#include "engine/failure.h"
#include "kafka/family.h"
#include "scenario/application/processing.h"
#include "scenario/assumed.h"
#include "scenario/override/default.h"
#include "scenario/override/override.h"
#include "scenario/override/scale.h"

#include <string.h>

/* An override while it is applied. */
typedef struct Writing {
    const cJSON *value; /* NULL when scaling; a JSON null removes the key */
    bool leaves_null;   /* a null is then written in the key's place */
    double factor;
    const Field *field;  /* NULL for a Kafka setting */
    int places;          /* that have been written so far */
    const cJSON *topics; /* the document's */
} Writing;

static bool is_client_setting(const char *key)
{
    return family_accepting_setting(key) != NULL || framework_with_setting(key) != FRAMEWORK_NONE;
}

static bool is_setting(const char *key)
{
    return is_client_setting(key) || settings_accept(&BROKER_SETTINGS, key);
}

static bool write_member(cJSON *object, const cJSON *owner, const char *key, Writing *writing, GError **error)
{
    if (object == json_get(owner, "config"))
        key = override_spelling_in(owner, key);
    if (writing->value != NULL) {
        if (cJSON_IsNull(writing->value))
            cJSON_DeleteItemFromObjectCaseSensitive(object, key);
        if (!cJSON_IsNull(writing->value) || writing->leaves_null)
            json_set(object, key, cJSON_Duplicate(writing->value, true));
        writing->places++;
        return true;
    }
    g_autoptr(cJSON) fallback = override_default(writing->field, owner, key);
    const cJSON *given = json_given(object, key);
    if (given == NULL && fallback == NULL)
        return true;
    cJSON *scaled = override_scale(writing->field, given != NULL ? given : fallback, writing->factor);
    if (scaled == NULL)
        return given == NULL || refuse(error, "only a number, a duration or a distribution can be scaled");
    json_set(object, key, scaled);
    writing->places++;
    return true;
}

static bool refuse_missing(const cJSON *container, const char *kind, const char *step, GError **error)
{
    Nearest nearest = {.typed = step};
    for (const cJSON *child = container != NULL ? container->child : NULL; child != NULL;
         child = child->next) {
        const char *name =
            cJSON_IsObject(container) ? child->string : cJSON_GetStringValue(json_get(child, "id"));
        if (name != NULL)
            nearest_offer(&nearest, name);
    }
    return refuse_unknown(error, kind, &nearest);
}

static bool write_item(cJSON *array, const char *step, Writing *writing, GError **error)
{
    cJSON *item = json_step(array, step);
    if (item == NULL)
        return refuse_missing(array, "item", step, error);
    if (writing->value == NULL)
        return refuse(error, "name the field to scale");
    if (cJSON_IsNull(writing->value))
        cJSON_Delete(cJSON_DetachItemViaPointer(array, item));
    else
        cJSON_ReplaceItemViaPointer(array, item, cJSON_Duplicate(writing->value, true));
    writing->places++;
    return true;
}

/* Some objects act by being there, even empty. To unset or scale a field of one must not make it. */
static bool is_switched_off(const cJSON *object, const char *key)
{
    static const char *const switches[] = {"autoscale",    "faults", "crash",   "pause",
                                           "slow_records", "gc",     "workers", NULL};
    return g_strv_contains(switches, key) && json_given(object, key) == NULL;
}

/* To set one topic's processing leaves the other topics with the time that they had. */
static void single_topic_out(cJSON *entry, const char *topic)
{
    const cJSON *given = json_given(entry, "processing");
    if (!processing_is_by_topic(given)) {
        cJSON *times = cJSON_CreateObject();
        json_set(times, OTHER_TOPICS, given != NULL ? cJSON_Duplicate(given, true) : json_duration(0));
        json_set(entry, "processing", times);
    }
    cJSON *times = json_get(entry, "processing");
    if (json_given(times, topic) == NULL && json_given(times, OTHER_TOPICS) != NULL)
        json_set(times, topic, cJSON_Duplicate(json_get(times, OTHER_TOPICS), true));
}

/* Missing objects on the way are made. A Kafka setting finds its way into "config" by itself. */
static bool write_path(cJSON *json, char *const *steps, Writing *writing, GError **error)
{
    const cJSON *owner = json;
    for (; steps[1] != NULL && (cJSON_IsArray(json) || cJSON_IsObject(json)); steps++) {
        if (cJSON_IsObject(json) && is_switched_off(json, steps[0]) &&
            (writing->value == NULL || cJSON_IsNull(writing->value))) {
            writing->places += writing->value != NULL;
            return true;
        }
        if (cJSON_IsObject(json) && strcmp(steps[0], "processing") == 0 &&
            json_get(writing->topics, steps[1]) != NULL)
            single_topic_out(json, steps[1]);
        cJSON *next = cJSON_IsArray(json) ? json_step(json, steps[0]) : json_ensure_object(json, steps[0]);
        if (next == NULL)
            return refuse_missing(json, "item", steps[0], error);
        owner = json;
        json = next;
    }
    if (cJSON_IsArray(json))
        return write_item(json, steps[0], writing, error);
    if (!cJSON_IsObject(json))
        return refuse(error, "\"%s\" has no fields; set it whole",
                      json->string != NULL ? json->string : "the item");
    const bool in_config = g_strcmp0(json->string, "config") == 0;
    if (!in_config && is_setting(steps[0]))
        return write_member(json_ensure_object(json, "config"), json, steps[0], writing, error);
    return write_member(json, owner, steps[0], writing, error);
}

static bool write_in_each(cJSON *container, char *const *steps, Writing *writing, GError **error)
{
    for (cJSON *child = cJSON_IsObject(container) ? container->child : NULL; child != NULL;
         child = child->next)
        if (!write_path(child, steps, writing, error))
            return false;
    return true;
}

static bool fits_entry(const cJSON *entry, char *const *steps)
{
    const char *key = steps[0];
    if (strcmp(key, "autoscale") == 0 && steps[1] != NULL)
        return !is_switched_off(entry, key);
    const FrameworkKind owner =
        strcmp(key, "on_commit") == 0 ? FRAMEWORK_CONNECT : framework_with_setting(key);
    if (owner != FRAMEWORK_NONE)
        return override_framework_in(entry).kind == owner;
    const ClientFamily *family = override_release_in(entry, "client").family;
    if (strcmp(key, "framework") == 0)
        return family == family_default();
    return family_takes_entry_key(family, key) &&
           (!is_client_setting(key) || settings_accept(family->settings, key));
}

/* Among several client families or frameworks a key goes to those that have it, and an autoscaler's to those
 * with one. If there are none it goes to all, and the reader may say why not. */
static bool write_in_consumers(cJSON *consumers, char *const *steps, Writing *writing, GError **error)
{
    bool fits_any = false;
    for (cJSON *entry = cJSON_IsObject(consumers) ? consumers->child : NULL; entry != NULL;
         entry = entry->next) {
        const bool fits = cJSON_IsNull(writing->value) || fits_entry(entry, steps);
        if (fits && !write_path(entry, steps, writing, error))
            return false;
        fits_any |= fits;
    }
    return fits_any || write_in_each(consumers, steps, writing, error);
}

static void offer_settings(const SettingTable *table, Nearest *nearest)
{
    for (const Setting *setting = table->rows; setting->name != NULL; setting++)
        nearest_offer(nearest, setting->name);
}

static bool refuse_key(const char *key, GError **error)
{
    const bool of_deploy = fields_have(EVENT_FORMS[EVENT_DEPLOY].fields, key);
    if (fields_key_means_threads(key))
        return refuse(error, "the consumers in each process are set by \"threads\"%s",
                      fields_have(DEPENDENCY_FIELDS, key)
                          ? "; a dependency's needs its path, as in dependencies/NAME/concurrency"
                          : "");
    if (fields_have(RETRY_FIELDS, key) || fields_have(DEPENDENCY_FIELDS, key))
        return refuse(error, "\"%s\" needs its path, as in %s/%s", key,
                      fields_have(RETRY_FIELDS, key) ? "retry" : "dependencies/NAME", key);
    if (of_deploy || fields_have(AUTOSCALE_FIELDS, key))
        return refuse(error, "\"%s\" needs its path, as in %s/%s", key, of_deploy ? "events/0" : "autoscale",
                      key);
    Nearest nearest = {.typed = key};
    fields_offer(CONSUMER_FIELDS, &nearest);
    fields_offer(TOPIC_FIELDS, &nearest);
    fields_offer(CLUSTER_FIELDS, &nearest);
    fields_offer(SCENARIO_FIELDS, &nearest);
    offer_settings(family_default()->settings, &nearest);
    offer_settings(&BROKER_SETTINGS, &nearest);
    for (const ClientFamily *const *family = CLIENT_FAMILIES + 1; *family != NULL; family++)
        offer_settings((*family)->settings, &nearest);
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++)
        offer_settings(framework_facts(kind)->settings, &nearest);
    return refuse_unknown(error, "key", &nearest);
}

static bool is_known_key(const char *key)
{
    return fields_have(CONSUMER_FIELDS, key) || fields_have(TOPIC_FIELDS, key) ||
           fields_have(CLUSTER_FIELDS, key) || is_setting(key);
}

/* A mistyped name must not make a new topic or consumer, and a mistyped key must not pass as unset. */
static bool write_from_root(cJSON *root, char *const *steps, Writing *writing, GError **error)
{
    const guint depth = g_strv_length((char **)steps);
    const cJSON *section = json_get(root, steps[0]);
    const bool is_topics = strcmp(steps[0], "topics") == 0;
    const bool is_named = is_topics || strcmp(steps[0], "consumers") == 0;
    if (depth > 1 && is_named && json_get(section, steps[1]) == NULL &&
        (depth > 2 || !cJSON_IsObject(writing->value)))
        return refuse_missing(section, is_topics ? "topic" : "consumer entry", steps[1], error);
    if (depth > 2 && strcmp(steps[0], "dependencies") == 0 && json_get(section, steps[1]) == NULL)
        return refuse_missing(section, "dependency", steps[1], error);
    if (depth > 1 && strcmp(steps[0], "events") == 0 &&
        (!cJSON_IsArray(section) || json_step(section, steps[1]) == NULL))
        return refuse_missing(section, "event", steps[1], error);
    const guint field = is_named ? 2 : 1;
    const bool has_fields = is_named || strcmp(steps[0], "cluster") == 0;
    for (guint i = field; has_fields && i < depth && (i == field || strcmp(steps[i - 1], "config") == 0); i++)
        if (!is_known_key(steps[i]))
            return refuse_key(steps[i], error);
    return write_path(root, steps, writing, error);
}

static bool write_everywhere(cJSON *root, char *const *steps, Writing *writing, GError **error)
{
    const char *first = steps[0];
    const bool is_subscription =
        strcmp(first, "topics") == 0 && steps[1] == NULL && !cJSON_IsObject(writing->value);
    if (fields_have(SCENARIO_FIELDS, first) && !is_subscription)
        return write_from_root(root, steps, writing, error);
    if (fields_have(CONSUMER_FIELDS, first) || is_client_setting(first))
        return write_in_consumers(json_get(root, "consumers"), steps, writing, error);
    if (fields_have(TOPIC_FIELDS, first))
        return write_in_each(json_get(root, "topics"), steps, writing, error);
    if (fields_have(CLUSTER_FIELDS, first) || settings_accept(&BROKER_SETTINGS, first))
        return write_path(json_ensure_object(root, "cluster"), steps, writing, error);
    return refuse_key(first, error);
}

bool override_apply(const Override *override, Document *document, GError **error)
{
    g_assert(override->key[0] != '\0');
    if (document->as_loaded == NULL)
        document->as_loaded = cJSON_Duplicate(document->json, true);
    g_auto(GStrv) steps = g_strsplit(override->key, "/", -1);
    Writing writing = {.value = override->storage,
                       .leaves_null = override->value.kind == VALUE_NULL,
                       .factor = override->value.number,
                       .field = field_of_key(override->key),
                       .topics = json_get(document->json, "topics")};
    const bool is_applied =
        write_everywhere(document->json, steps, &writing, error) &&
        (writing.places > 0 ||
         refuse(error, "%s", writing.value != NULL ? "the key fits nowhere" : "there is no value to scale"));
    if (!is_applied) {
        g_prefix_error(error, "%.200s: ", override->text);
        return false;
    }
    document_forget_assumed(document, override->key);
    document_sort_consumers(document);
    return true;
}
