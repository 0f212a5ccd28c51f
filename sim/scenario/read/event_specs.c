#include "scenario/read/event_specs.h"

#include "scenario/read/consumer_spec.h"

#include <string.h>

/* An entry as the deploys so far have left it. */
typedef struct DeployedEntry {
    cJSON *json;
    const ConsumerSpec *spec;
} DeployedEntry;

/* Any other field of a "set" replaces the entry's as a whole. */
static bool is_merged_by_key(const Node *field)
{
    return cJSON_IsObject(field->json) &&
           (strcmp(field->key, "config") == 0 || strcmp(field->key, "retry") == 0);
}

static cJSON *merge_set_over_entry(const cJSON *entry, const Node *set)
{
    cJSON *merged = cJSON_Duplicate(entry, true);
    for (Node field = {0}; node_next(set, &field);) {
        if (fields_find(CONSUMER_FIELDS, field.key)->is_fixed)
            node_refuse(&field, "an event's \"set\" cannot change this; %s",
                        strcmp(field.key, "count") == 0 ? "use a \"scale\" event"
                                                        : "give the other processes an entry of their own");
        else if (!is_merged_by_key(&field))
            json_set(merged, field.key, cJSON_Duplicate(field.json, true));
        else
            for (Node setting = {0}; node_next(&field, &setting);)
                json_set(json_ensure_object(merged, field.key), setting.key,
                         cJSON_Duplicate(setting.json, true));
    }
    return merged;
}

static void read_spec(const Node *set, DeployedEntry *deployed, EventSpec *event)
{
    event->spec = deployed->spec;
    if (!node_is_object(set, CONSUMER_FIELDS))
        return;
    g_autoptr(cJSON) merged = merge_set_over_entry(deployed->json, set);
    event->has_own_spec = !cJSON_Compare(merged, deployed->json, true);
    Node merged_node = *set;
    merged_node.json = merged;
    if (event->has_own_spec)
        event->spec = read_consumer_spec(&merged_node);
    if (event->kind == EVENT_DEPLOY && !event->rollout.rolls_back) {
        cJSON_Delete(deployed->json);
        *deployed = (DeployedEntry){g_steal_pointer(&merged), event->spec};
    }
}

void read_event_specs(const Node *events, const Node *consumers)
{
    Scenario *scenario = events->reader->scenario;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    for (Node node = {0}; node_next(events, &node);)
        g_array_append_val(nodes, node);
    g_autofree DeployedEntry *deployed = g_new0(DeployedEntry, (size_t)scenario->entry_count);
    for (Node node = {0}; node_next(consumers, &node);)
        deployed[node.index] =
            (DeployedEntry){cJSON_Duplicate(node.json, true), scenario->entries[node.index].spec};
    for (int i = 0; i < scenario->event_count && !node_failed(events); i++) {
        EventSpec *event = &scenario->events[i];
        const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
        read_spec(MEMBER(&g_array_index(nodes, Node, event->number), "set"),
                  &deployed[entry - scenario->entries], event);
    }
    for (int i = 0; i < scenario->entry_count; i++)
        cJSON_Delete(deployed[i].json);
}
