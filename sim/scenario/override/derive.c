#include "scenario/override/derive.h"

#include "scenario/fields/fields.h"
#include "scenario/override/default.h"

#include <math.h>

static cJSON *section_json(const Document *document, ScopeKind kind)
{
    static const char *const keys[] = {[SCOPE_CLUSTER] = "cluster",
                                       [SCOPE_TOPIC] = "topics",
                                       [SCOPE_ENTRY] = "consumers",
                                       [SCOPE_EVENT] = "events"};
    return kind == SCOPE_SCENARIO ? document->json : json_given(document->json, keys[kind]);
}

/* Returns NULL if the document has no such part. */
static cJSON *scope_json(const Document *document, Scope scope)
{
    cJSON *section = section_json(document, scope.kind);
    if (scope.kind == SCOPE_EVENT)
        return cJSON_GetArrayItem(section, scope.number);
    return scope.kind == SCOPE_TOPIC || scope.kind == SCOPE_ENTRY ? json_get(section, scope.name) : section;
}

/* Kafka's settings stand under "config", beside the fields. */
static bool goes_in_config(Scope scope, const char *key)
{
    return (scope.kind == SCOPE_ENTRY && !fields_have(CONSUMER_FIELDS, key)) ||
           (scope.kind == SCOPE_CLUSTER && !fields_have(CLUSTER_FIELDS, key));
}

static cJSON *holder_json(const Document *document, Scope scope, const char *key)
{
    cJSON *object = scope_json(document, scope);
    return goes_in_config(scope, key) ? json_get(object, "config") : object;
}

static const char *spelling_of(const Document *document, Scope scope, const char *key)
{
    return scope.kind == SCOPE_ENTRY ? override_spelling_in(scope_json(document, scope), key) : key;
}

Value document_value(const Document *document, Scope scope, const char *key)
{
    return value_from_json(json_get(holder_json(document, scope, key), spelling_of(document, scope, key)));
}

Value document_value_at(const Document *document, const char *path)
{
    return value_from_json(json_at(document->json, path));
}

static const cJSON *given_at(const cJSON *root, const char *path)
{
    const cJSON *json = json_at(root, path);
    return cJSON_IsNull(json) ? NULL : json;
}

bool document_is_overridden(const Document *document, const char *path)
{
    const cJSON *now = given_at(document->json, path);
    const cJSON *before = given_at(document->as_loaded, path);
    return document->as_loaded != NULL && now != before && !cJSON_Compare(now, before, true);
}

bool document_has(const Document *document, Scope scope)
{
    return scope_json(document, scope) != NULL;
}

bool document_parts_are_alike(const Document *document, Scope one, Scope other)
{
    return cJSON_Compare(scope_json(document, one), scope_json(document, other), true);
}

char **document_names(const Document *document, ScopeKind kind)
{
    g_assert(kind == SCOPE_TOPIC || kind == SCOPE_ENTRY);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const cJSON *part = section_json(document, kind)->child; part != NULL; part = part->next)
        g_strv_builder_add(names, part->string);
    return g_strv_builder_end(names);
}

char **document_rate_files(const Document *document)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const cJSON *topics = json_get(document->json, "topics");
    for (const cJSON *topic = topics != NULL ? topics->child : NULL; topic != NULL; topic = topic->next) {
        const char *name = cJSON_GetStringValue(json_get(json_get(topic, "rate"), "csv"));
        if (name != NULL)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

int document_event_count(const Document *document)
{
    return cJSON_GetArraySize(section_json(document, SCOPE_EVENT));
}

GArray *document_event_targets(const Document *document)
{
    GArray *targets = g_array_new(FALSE, FALSE, sizeof(EventTarget));
    const cJSON *events = section_json(document, SCOPE_EVENT);
    int number = 0;
    for (const cJSON *event = events != NULL ? events->child : NULL; event != NULL;
         event = event->next, number++) {
        const cJSON *who = json_get(event, "who");
        const bool is_list = cJSON_IsArray(who);
        int item = 0;
        for (const cJSON *name = is_list ? who->child : who; name != NULL;
             name = is_list ? name->next : NULL, item++)
            if (cJSON_IsString(name))
                g_array_append_vals(targets, &(EventTarget){number, item, name->valuestring}, 1);
    }
    return targets;
}

bool document_entry_never_starts(const Document *document, const char *entry)
{
    return g_strcmp0(document_value(document, in_entry(entry), "start").text, "never") == 0;
}

void derive_retarget(Document *document, EventTarget target, const char *name)
{
    cJSON *who = json_get(scope_json(document, in_event(target.number)), "who");
    cJSON_SetValuestring(cJSON_IsArray(who) ? cJSON_GetArrayItem(who, target.item) : who, name);
}

void derive_set_member(Document *document, Scope scope, const char *key, const char *member, Value value)
{
    cJSON *object = scope_json(document, scope);
    if (!cJSON_IsObject(json_get(object, key)))
        json_set(object, key, cJSON_CreateObject());
    json_set(json_get(object, key), member, value_to_json(value));
}

void derive_set(Document *document, Scope scope, const char *key, Value value)
{
    if (value.kind == VALUE_UNSET) {
        derive_unset(document, scope, key);
        return;
    }
    cJSON *object = scope.kind == SCOPE_CLUSTER ? json_ensure_object(document->json, "cluster")
                                                : scope_json(document, scope);
    g_assert(cJSON_IsObject(object));
    json_set(goes_in_config(scope, key) ? json_ensure_object(object, "config") : object,
             spelling_of(document, scope, key), value_to_json(value));
}

void derive_failing_record(Document *document, const char *topic, int64_t offset, int fails)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    cJSON *poison = cJSON_CreateObject();
    cJSON_AddItemToArray(list, poison);
    cJSON_AddNumberToObject(poison, "partition", 0);
    cJSON_AddNumberToObject(poison, "offset", (double)offset);
    cJSON_AddItemToObject(poison, "fails",
                          fails > 0 ? cJSON_CreateNumber(fails) : cJSON_CreateString("always"));
    derive_set(document, in_topic(topic), "poison", value_from_json(list));
}

void derive_unset(Document *document, Scope scope, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(holder_json(document, scope, key),
                                            spelling_of(document, scope, key));
}

Scope derive_add_event(Document *document, Micros at, EventKind kind, const char *who)
{
    if (section_json(document, SCOPE_EVENT) == NULL)
        derive_set(document, in_scenario(), "events", value_of_empty_list());
    json_add_event(section_json(document, SCOPE_EVENT), at, kind, who);
    return in_event(document_event_count(document) - 1);
}

void derive_take_events(Document *document, const Document *from, const Scenario *scenario, Micros delay)
{
    if (section_json(document, SCOPE_EVENT) == NULL)
        derive_set(document, in_scenario(), "events", value_of_empty_list());
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        cJSON_AddItemToArray(section_json(document, SCOPE_EVENT),
                             cJSON_Duplicate(scope_json(from, in_event(event->number)), true));
        derive_set(document, in_event(document_event_count(document) - 1), "at",
                   value_of_duration(event->at + delay));
    }
}

void derive_copy_entry(Document *document, const char *entry, const char *new_name)
{
    g_assert(document_has(document, in_entry(entry)) && !document_has(document, in_entry(new_name)));
    json_set(section_json(document, SCOPE_ENTRY), new_name,
             cJSON_Duplicate(scope_json(document, in_entry(entry)), true));
    document_sort_consumers(document);
}

static void unsubscribe(cJSON *entry, const char *topic)
{
    cJSON *topics = json_get(entry, "topics");
    for (int i = cJSON_GetArraySize(topics) - 1; i >= 0; i--)
        if (g_strcmp0(cJSON_GetStringValue(cJSON_GetArrayItem(topics, i)), topic) == 0)
            cJSON_DeleteItemFromArray(topics, i);
}

void derive_remove(Document *document, Scope scope)
{
    g_assert(scope.kind != SCOPE_SCENARIO && scope.kind != SCOPE_CLUSTER);
    if (scope.kind == SCOPE_TOPIC)
        for (cJSON *entry = section_json(document, SCOPE_ENTRY)->child; entry != NULL; entry = entry->next)
            unsubscribe(entry, scope.name);
    cJSON_Delete(cJSON_DetachItemViaPointer(section_json(document, scope.kind), scope_json(document, scope)));
}

static Disturbances remove_events(cJSON *events, Disturbances which)
{
    Disturbances found = 0;
    for (cJSON *event = events != NULL ? events->child : NULL, *next = NULL; event != NULL; event = next) {
        next = event->next;
        const char *action = cJSON_GetStringValue(json_get(event, "do"));
        const Disturbances kind =
            g_strcmp0(action, event_kind_name(EVENT_DEPLOY)) == 0 ? DISTURBANCE_DEPLOYS : DISTURBANCE_EVENTS;
        found |= kind & which;
        if ((kind & which) != 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(events, event));
    }
    return found;
}

static Disturbances remove_random_faults(cJSON *entries)
{
    static const char *const keys[] = {"faults", "autoscale"};
    Disturbances found = 0;
    for (cJSON *entry = entries->child; entry != NULL; entry = entry->next) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            found |= cJSON_IsObject(json_get(entry, keys[i])) ? DISTURBANCE_RANDOM : 0;
            cJSON_DeleteItemFromObjectCaseSensitive(entry, keys[i]);
        }
    }
    return found;
}

Disturbances derive_remove_faults(Document *document, Disturbances which)
{
    Disturbances found = remove_events(section_json(document, SCOPE_EVENT), which);
    if (document_event_count(document) == 0)
        derive_unset(document, in_scenario(), "events");
    if ((which & DISTURBANCE_RANDOM) != 0)
        found |= remove_random_faults(section_json(document, SCOPE_ENTRY));
    return found;
}

void derive_expect(Document *document, Bound bound)
{
    cJSON *json = isnan(bound.least) ? cJSON_CreateNull() : cJSON_CreateObject();
    if (isfinite(bound.least))
        json_set(json, "min", cJSON_CreateNumber(bound.least));
    if (isfinite(bound.greatest))
        json_set(json, "max", cJSON_CreateNumber(bound.greatest));
    json_set(json_ensure_object(document->json, "expect"), metric_name(bound.metric), json);
}

void derive_forget_overrides(Document *document)
{
    g_clear_pointer(&document->as_loaded, cJSON_Delete);
}
