/* Writes the defaults that a run used into its document, so that the saved file replays the same run. */
#include "scenario/document.h"

static void set_if_absent(cJSON *object, const char *key, cJSON *value)
{
    if (json_given(object, key) == NULL)
        json_set(object, key, value);
    else
        cJSON_Delete(value);
}

static void resolve_topic(cJSON *json, const TopicSpec *topic)
{
    set_if_absent(json, "rate", cJSON_CreateNumber(0));
    set_if_absent(json, "arrivals", cJSON_CreateString("poisson"));
    set_if_absent(json, "backlog", cJSON_CreateNumber(0));
    set_if_absent(json, "record_bytes", cJSON_CreateNumber((double)topic->record_bytes));
}

/* Kafka's own defaults stay unwritten: they follow the release, which a start event may change. */
static void resolve_entry(cJSON *json, const EntrySpec *entry)
{
    json_set(json, "client", cJSON_CreateString(release_name(entry->spec->release).text));
    set_if_absent(json, "start", json_duration(entry->start));
    set_if_absent(json, "processing", json_duration(0));
}

/* Leaves in a list of "who" only those that the event befalls. */
static void drop_removed_names(cJSON *who, const Scenario *scenario, int number)
{
    cJSON *name = cJSON_IsArray(who) ? who->child : NULL;
    for (int item = 0; name != NULL; item++) {
        cJSON *next = name->next;
        bool is_played = false;
        for (int i = 0; i < scenario->event_count && !is_played; i++)
            is_played = scenario->events[i].number == number && scenario->events[i].who_item == item;
        if (!is_played)
            cJSON_Delete(cJSON_DetachItemViaPointer(who, name));
        name = next;
    }
}

/* An event that was skipped may name a consumer that an override removed, which a saved file could not.
 * The creation of a topic stays, as the topic would otherwise be there from the start. */
static void drop_skipped_events(cJSON *events, const Scenario *scenario)
{
    const int count = cJSON_GetArraySize(events);
    g_autofree bool *played = g_new0(bool, (size_t)count + 1);
    for (int i = 0; i < scenario->event_count; i++)
        played[scenario->events[i].number] = true;
    cJSON *event = count > 0 ? events->child : NULL;
    for (int number = 0; event != NULL; number++) {
        cJSON *next = event->next;
        drop_removed_names(json_get(event, "who"), scenario, number);
        if (!played[number] &&
            g_strcmp0(cJSON_GetStringValue(json_get(event, "do")), event_kind_name(EVENT_CREATE_TOPIC)) != 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(events, event));
        event = next;
    }
}

cJSON *document_resolve(const Document *document, const Scenario *scenario)
{
    cJSON *json = cJSON_Duplicate(document->json, true);
    if (json_get(json, "format") == NULL) {
        cJSON_AddNumberToObject(json, "format", SCENARIO_FORMAT);
        cJSON_InsertItemInArray(json, 0, cJSON_DetachItemFromObjectCaseSensitive(json, "format"));
    }
    set_if_absent(json, "name", cJSON_CreateString(scenario->name));
    json_set(json, "seed", cJSON_CreateNumber((double)scenario->seed));
    cJSON *cluster = json_ensure_object(json, "cluster");
    set_if_absent(cluster, "brokers", cJSON_CreateNumber(scenario->cluster.brokers));
    json_set(cluster, "version", cJSON_CreateString(release_name(scenario->cluster.release).text));
    set_if_absent(cluster, "latency", json_duration(scenario->cluster.latency));
    for (int i = 0; i < scenario->topic_count; i++)
        resolve_topic(json_get(json_get(json, "topics"), scenario->topics[i].name), &scenario->topics[i]);
    const EntrySpec *entry = scenario->entries;
    for (cJSON *child = json_get(json, "consumers")->child; child != NULL; child = child->next)
        resolve_entry(child, entry++);
    drop_skipped_events(json_get(json, "events"), scenario);
    return json;
}
