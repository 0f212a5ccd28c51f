/* The text is the entry as it is written, less the keys that are known not to matter. So a key that is added
 * later keeps entries apart until somebody lists it here. */
#include "scenario/application/likeness.h"

#include "scenario/application/processing.h"

#include <math.h>

static void remove_keys(cJSON *object, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, *keys);
}

char *likeness_of_entry(const Node *entry, const ConsumerSpec *spec)
{
    const Scenario *scenario = entry->reader->scenario;
    if (spec->topics.count != 1 || processing_is_by_topic(json_get(entry->json, "processing")))
        return NULL;
    const TopicSpec *topic = &scenario->topics[spec->topics.topics[0]];
    const Traffic *traffic = &topic->traffic;
    /* A consumer's rate does not tell how unevenly, or in what rhythm, its partitions get their records. */
    if (traffic_is_weighted(traffic) || traffic->even)
        return NULL;
    cJSON *copy = cJSON_Duplicate(entry->json, true);
    remove_keys(copy, (const char *const[]){"count", "start", "topics", NULL});
    remove_keys(cJSON_GetObjectItemCaseSensitive(copy, "config"),
                (const char *const[]){"group.id", "client.id", NULL});
    char *written = cJSON_PrintUnformatted(copy);
    /* Which draws count as rare depends on how many records there are, so those must be within twice. */
    char *likeness = g_strdup_printf("%" G_GINT64_FORMAT " %d %s", (gint64)topic->record_bytes,
                                     ilogb(1 + traffic_mass(traffic, scenario->duration)), written);
    cJSON_free(written);
    cJSON_Delete(copy);
    return likeness;
}
