#include "diagnose/history/topics.h"

#include <string.h>

static int compare_topics(const void *a, const void *b)
{
    return strcmp(((const IncidentTopic *)a)->name, ((const IncidentTopic *)b)->name);
}

static Micros first_change(const GroupIncident *incident)
{
    for (guint i = 0; i < incident->faults->len; i++)
        if (fault_cause(incident_fault(incident, i)->kind) == CAUSED_BY_TOPIC_CHANGE)
            return incident_fault(incident, i)->at;
    return NEVER;
}

void topics_find(GroupIncident *incident)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const Micros changed = first_change(incident);
    bool was_assigned = false;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        for (guint j = 0; j < clue->partition_count; j++) {
            const NamedPartition *named = clue_partition(incident->evidence, clue, j);
            if (table_number(numbers, named->topic) < 0) {
                table_set_number(numbers, named->topic, (int)incident->topics->len);
                g_array_append_vals(incident->topics, &(IncidentTopic){named->topic, .grew_at = NEVER}, 1);
            }
            IncidentTopic *topic =
                &g_array_index(incident->topics, IncidentTopic, table_number(numbers, named->topic));
            const bool is_before = clue->at < changed || clue->kind == CLUE_REVOKED;
            was_assigned |= is_before && named->number >= 0;
            if (named->number >= topic->partitions && !is_before && was_assigned)
                topic->grew_at = changed;
            topic->partitions = MAX(topic->partitions, named->number + 1);
            if (topic->grew_at == NEVER)
                topic->partitions_at_start = topic->partitions;
        }
    }
    g_array_sort(incident->topics, compare_topics);
}
