#include "study/check/calm.h"

#include "scenario/scenario_limits.h"
#include "scenario/work_estimate.h"
#include "study/drills/drill.h"
#include "study/steady.h"

static void calm_topic(cJSON *json, const TopicSpec *topic)
{
    /* A service in production has committed offsets, and a backlog is what gives it some. */
    json_set(json, "backlog", cJSON_CreateNumber(traffic_most_partitions(&topic->traffic)));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "poison");
}

static void calm_entry(cJSON *json, const EntrySpec *entry)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json, "gc");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "slow_records");
    if (entry->spec->work.slow_share > 0)
        json_set(json, "processing", json_duration(micros_round(estimate_record_work_us(entry->spec))));
}

/* A drill begins after the warm-up, by when the group must have formed and run its callbacks. */
static void allow_for_callbacks(cJSON *json, const Scenario *scenario)
{
    const Micros callbacks = drill_callback_time(scenario);
    if (callbacks < 5 * SECOND)
        return;
    Micros last_start = 0;
    const EntrySpec *entry = scenario->entries;
    for (cJSON *member = json_get(json, "consumers")->child; member != NULL; member = member->next, entry++) {
        if (entry->start < scenario->duration)
            last_start = MAX(last_start, entry->start);
        else
            json_set(member, "start", cJSON_CreateString("never"));
    }
    const Micros warmup = last_start + MINUTE + 2 * callbacks;
    if (warmup < LIMIT_DURATION) {
        json_set(json, "warmup", json_duration(warmup));
        json_set(json, "duration", json_duration(MAX(scenario->duration, warmup + 1)));
    }
}

Document *calm_document_new(const Document *document, const Scenario *scenario)
{
    Document *calm = document_copy(document);
    g_clear_pointer(&calm->as_loaded, cJSON_Delete);
    cJSON_DeleteItemFromObjectCaseSensitive(calm->json, "assumed");
    cJSON_DeleteItemFromObjectCaseSensitive(calm->json, "warmup");
    json_set(json_ensure_object(calm->json, "cluster"), "version",
             cJSON_CreateString(release_name(scenario->cluster.release).text));
    steady_group(calm->json, scenario);
    steady_traffic(calm->json, scenario);
    for (int i = 0; i < scenario->topic_count; i++)
        calm_topic(json_get(json_get(calm->json, "topics"), scenario->topics[i].name), &scenario->topics[i]);
    const EntrySpec *entry = scenario->entries;
    for (cJSON *json = json_get(calm->json, "consumers")->child; json != NULL; json = json->next)
        calm_entry(json, entry++);
    steady_events(calm->json);
    allow_for_callbacks(calm->json, scenario);
    return calm;
}
