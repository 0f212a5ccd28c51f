/* --set KEY=VALUE: finds the places that a key stands for, and writes the value into each. */
#include "scenario/assumed.h"
#include "scenario/override/default.h"
#include "scenario/override/value.h"
#include "scenario/read/read.h"

#include <math.h>
#include <string.h>

typedef struct Change {
    cJSON *value; /* NULL when scaling */
    double factor;
    const Field *field; /* NULL for a Kafka setting */
    int written;
} Change;

static bool is_setting(const char *key)
{
    return setting_is_a_clients(key) || setting_is_known(SIDE_BROKER, key);
}

static bool write_member(cJSON *object, const cJSON *owner, const char *key, Change *change, GError **error)
{
    if (change->value != NULL) {
        if (cJSON_IsNull(change->value))
            cJSON_DeleteItemFromObjectCaseSensitive(object, key);
        else
            json_set(object, key, cJSON_Duplicate(change->value, true));
        change->written++;
        return true;
    }
    g_autoptr(cJSON) fallback = override_default(change->field, owner, key);
    const cJSON *given = json_given(object, key);
    if (given == NULL && fallback == NULL)
        return true;
    cJSON *scaled = override_scale(change->field, given != NULL ? given : fallback, change->factor);
    if (scaled == NULL)
        return given == NULL || refuse(error, "only a number, a duration or a distribution can be scaled");
    json_set(object, key, scaled);
    change->written++;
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

static bool write_item(cJSON *array, const char *step, Change *change, GError **error)
{
    cJSON *item = json_step(array, step);
    if (item == NULL)
        return refuse_missing(array, "item", step, error);
    if (change->value == NULL)
        return refuse(error, "name the field to scale");
    if (cJSON_IsNull(change->value))
        cJSON_Delete(cJSON_DetachItemViaPointer(array, item));
    else
        cJSON_ReplaceItemViaPointer(array, item, cJSON_Duplicate(change->value, true));
    change->written++;
    return true;
}

/* An object that acts by being there, even empty. To unset or scale a field of it must not make it. */
static bool is_switched_off(const cJSON *object, const char *key)
{
    static const char *const switches[] = {"autoscale",    "faults", "crash",   "pause",
                                           "slow_records", "gc",     "workers", NULL};
    return g_strv_contains(switches, key) && json_given(object, key) == NULL;
}

/* Missing objects on the way are made. A Kafka setting finds its way into "config" by itself. */
static bool write_path(cJSON *json, char *const *steps, Change *change, GError **error)
{
    const cJSON *owner = json;
    for (; steps[1] != NULL && (cJSON_IsArray(json) || cJSON_IsObject(json)); steps++) {
        if (cJSON_IsObject(json) && is_switched_off(json, steps[0]) &&
            (change->value == NULL || cJSON_IsNull(change->value))) {
            change->written += change->value != NULL;
            return true;
        }
        cJSON *next = cJSON_IsArray(json) ? json_step(json, steps[0]) : json_ensure_object(json, steps[0]);
        if (next == NULL)
            return refuse_missing(json, "item", steps[0], error);
        owner = json;
        json = next;
    }
    if (cJSON_IsArray(json))
        return write_item(json, steps[0], change, error);
    if (!cJSON_IsObject(json))
        return refuse(error, "\"%s\" has no fields; set it whole",
                      json->string != NULL ? json->string : "the item");
    const bool in_config = g_strcmp0(json->string, "config") == 0;
    if (!in_config && is_setting(steps[0]))
        return write_member(json_ensure_object(json, "config"), json, steps[0], change, error);
    return write_member(json, owner, steps[0], change, error);
}

static bool write_in_each(cJSON *container, char *const *steps, Change *change, GError **error)
{
    for (cJSON *child = cJSON_IsObject(container) ? container->child : NULL; child != NULL;
         child = child->next)
        if (!write_path(child, steps, change, error))
            return false;
    return true;
}

static bool fits_entry(const cJSON *entry, char *const *steps)
{
    const char *key = steps[0];
    if (strcmp(key, "autoscale") == 0 && steps[1] != NULL)
        return !is_switched_off(entry, key);
    const Release release = override_release_in(entry, "client");
    if (strcmp(key, "batch") == 0 || strcmp(key, "rebalance_callback") == 0)
        return release_is_rdkafka(release);
    return !setting_is_a_clients(key) || setting_is_known(settings_side_of_client(release), key);
}

/* Among clients of both families a key goes to those that have it, and an autoscaler's to those with one. If
 * there are none it goes to all, and the reader may say why not. */
static bool write_in_consumers(cJSON *consumers, char *const *steps, Change *change, GError **error)
{
    bool fits_any = false;
    for (cJSON *entry = cJSON_IsObject(consumers) ? consumers->child : NULL; entry != NULL;
         entry = entry->next) {
        const bool fits = cJSON_IsNull(change->value) || fits_entry(entry, steps);
        if (fits && !write_path(entry, steps, change, error))
            return false;
        fits_any |= fits;
    }
    return fits_any || write_in_each(consumers, steps, change, error);
}

static bool refuse_key(const char *key, GError **error)
{
    const bool of_deploy = fields_have(EVENT_FORMS[EVENT_DEPLOY].fields, key);
    if (of_deploy || fields_have(AUTOSCALE_FIELDS, key))
        return refuse(error, "\"%s\" needs its path, as in %s/%s", key, of_deploy ? "events/0" : "autoscale",
                      key);
    Nearest nearest = {.typed = key};
    fields_offer(CONSUMER_FIELDS, &nearest);
    fields_offer(TOPIC_FIELDS, &nearest);
    fields_offer(CLUSTER_FIELDS, &nearest);
    fields_offer(SCENARIO_FIELDS, &nearest);
    for (SettingSide side = SIDE_CLIENT; side < SIDE_COUNT; side++)
        for (const Setting *setting = settings_table(side); setting->name != NULL; setting++)
            nearest_offer(&nearest, setting->name);
    return refuse_unknown(error, "key", &nearest);
}

static bool is_known_key(const char *key)
{
    return fields_have(CONSUMER_FIELDS, key) || fields_have(TOPIC_FIELDS, key) ||
           fields_have(CLUSTER_FIELDS, key) || is_setting(key);
}

/* A mistyped name must not make a new topic or consumer, and a mistyped key must not pass as unset. */
static bool write_from_root(cJSON *root, char *const *steps, Change *change, GError **error)
{
    const guint depth = g_strv_length((char **)steps);
    const cJSON *section = json_get(root, steps[0]);
    const bool is_topics = strcmp(steps[0], "topics") == 0;
    const bool is_named = is_topics || strcmp(steps[0], "consumers") == 0;
    if (depth > 1 && is_named && json_get(section, steps[1]) == NULL &&
        (depth > 2 || !cJSON_IsObject(change->value)))
        return refuse_missing(section, is_topics ? "topic" : "consumer entry", steps[1], error);
    if (depth > 1 && strcmp(steps[0], "events") == 0 &&
        (!cJSON_IsArray(section) || json_step(section, steps[1]) == NULL))
        return refuse_missing(section, "event", steps[1], error);
    const guint field = is_named ? 2 : 1;
    const bool has_fields = is_named || strcmp(steps[0], "cluster") == 0;
    for (guint i = field; has_fields && i < depth && (i == field || strcmp(steps[i - 1], "config") == 0); i++)
        if (!is_known_key(steps[i]))
            return refuse_key(steps[i], error);
    return write_path(root, steps, change, error);
}

static bool write_everywhere(cJSON *root, char *const *steps, Change *change, GError **error)
{
    const char *first = steps[0];
    const bool is_subscription =
        strcmp(first, "topics") == 0 && steps[1] == NULL && !cJSON_IsObject(change->value);
    if (fields_have(SCENARIO_FIELDS, first) && !is_subscription)
        return write_from_root(root, steps, change, error);
    if (fields_have(CONSUMER_FIELDS, first) || setting_is_a_clients(first))
        return write_in_consumers(json_get(root, "consumers"), steps, change, error);
    if (fields_have(TOPIC_FIELDS, first))
        return write_in_each(json_get(root, "topics"), steps, change, error);
    if (fields_have(CLUSTER_FIELDS, first) || setting_is_known(SIDE_BROKER, first))
        return write_path(json_ensure_object(root, "cluster"), steps, change, error);
    return refuse_key(first, error);
}

static bool apply(cJSON *root, const char *assignment, GError **error)
{
    if (!g_utf8_validate(assignment, -1, NULL))
        return refuse(error, "this is not UTF-8 text");
    g_auto(GStrv) sides = g_strsplit(assignment, "=", 2);
    if (g_strv_length(sides) != 2 || *g_strstrip(sides[0]) == '\0')
        return refuse(error, "write it as KEY=VALUE");
    g_auto(GStrv) steps = g_strsplit(sides[0], "/", -1);
    const char *text = g_strstrip(sides[1]);
    Change change = {.field = field_of_key(sides[0])};
    g_autoptr(cJSON) value = NULL;
    if (text[0] == '*') {
        char *end = NULL;
        change.factor = g_ascii_strtod(text + 1, &end);
        if (end == text + 1 || *end != '\0' || !isfinite(change.factor) || change.factor < 0)
            return refuse(error, "after * comes a factor of 0 or more");
    } else {
        change.value = value = override_parse_value(steps[g_strv_length(steps) - 1], text, error);
        if (value == NULL)
            return false;
    }
    if (!write_everywhere(root, steps, &change, error))
        return false;
    return change.written > 0 ||
           refuse(error, "%s", value != NULL ? "the key fits nowhere" : "there is no value to scale");
}

bool document_override(Document *document, const char *assignment, GError **error)
{
    if (document->as_loaded == NULL)
        document->as_loaded = cJSON_Duplicate(document->json, true);
    if (!apply(document->json, assignment, error)) {
        g_prefix_error(error, "%s: --set %.200s: ", document->origin, assignment);
        return false;
    }
    g_autofree char *key = g_strndup(assignment, strcspn(assignment, "="));
    document_forget_assumed(document, g_strstrip(key));
    document_sort_consumers(document);
    return true;
}
