#include "kafka/java_hash.h"

#include <glib.h>

uint32_t java_string_hash(const char *text)
{
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    uint32_t hash = 0;
    for (const gunichar2 *unit = units; unit != NULL && *unit != 0; unit++)
        hash = 31 * hash + *unit;
    return hash;
}

uint32_t java_hash_bucket(uint32_t hash, int size)
{
    uint32_t buckets = 16;
    while ((uint32_t)size > buckets / 4 * 3)
        buckets *= 2;
    return (hash ^ hash >> 16) & (buckets - 1);
}

int64_t offsets_partition_of(const char *group_id, int64_t partition_count)
{
    /* Kafka's abs takes the least int to 0. */
    uint32_t hash = java_string_hash(group_id);
    uint32_t magnitude = (hash > INT32_MAX ? 0 - hash : hash) & INT32_MAX;
    return magnitude % partition_count;
}
