#include "trace/lineup.h"

Lineup *lineup_new(const char *name, Micros duration)
{
    g_assert(duration > 0);
    Lineup *lineup = g_new(Lineup, 1);
    *lineup = (Lineup){.duration = duration,
                       .bursts = g_array_new(FALSE, FALSE, sizeof(LineupBurst)),
                       .names = g_string_chunk_new(1024)};
    lineup->name = g_string_chunk_insert(lineup->names, name);
    return lineup;
}

void lineup_free(Lineup *lineup)
{
    for (int group = 0; group < lineup->group_count; group++) {
        g_free((void *)lineup->groups[group].topics.topics);
        g_free(lineup->groups[group].shifts);
    }
    g_array_unref(lineup->bursts);
    g_free(lineup->topics);
    g_free(lineup->topic_of_partition);
    g_free(lineup->groups);
    g_free(lineup->dependencies);
    g_free(lineup->entries);
    g_free(lineup->processes);
    g_free(lineup->consumers);
    g_string_chunk_free(lineup->names);
    g_free(lineup);
}

/* Returns the array with room for one more item. Its room is always a power of two, so it is full when
 * `count` is one. */
static void *with_room(void *items, int count, size_t size)
{
    return (count & (count - 1)) == 0 ? g_realloc_n(items, (size_t)MAX(2 * count, 1), size) : items;
}

void lineup_add_topic(Lineup *lineup, const char *name, int partitions, int most_partitions)
{
    g_assert(lineup->group_count == 0);
    g_assert(most_partitions > 0 && partitions >= 0 && partitions <= most_partitions);
    lineup->topics = with_room(lineup->topics, lineup->topic_count, sizeof(LineupTopic));
    lineup->topics[lineup->topic_count] = (LineupTopic){g_string_chunk_insert(lineup->names, name),
                                                        lineup->partition_count, partitions, most_partitions};
    for (int n = 0; n < most_partitions; n++) {
        lineup->topic_of_partition =
            with_room(lineup->topic_of_partition, lineup->partition_count, sizeof(int));
        lineup->topic_of_partition[lineup->partition_count++] = lineup->topic_count;
    }
    lineup->topic_count++;
}

void lineup_add_group(Lineup *lineup, const char *name, TopicSet topics)
{
    LineupGroup group = {
        .name = g_string_chunk_insert(lineup->names, name),
        .topics = {topics.count, g_memdup2(topics.topics, sizeof(int) * (size_t)topics.count)},
        .shifts = g_new0(int, (size_t)lineup->topic_count),
        .first_group_partition = lineup->group_partition_count};
    for (int i = 0; i < topics.count; i++) {
        g_assert(topics.topics[i] < lineup->topic_count &&
                 (i == 0 || topics.topics[i - 1] < topics.topics[i]));
        const LineupTopic *topic = &lineup->topics[topics.topics[i]];
        group.shifts[topics.topics[i]] = lineup->group_partition_count - topic->first_partition;
        lineup->group_partition_count += topic->most_partitions;
    }
    group.group_partition_count = lineup->group_partition_count - group.first_group_partition;
    lineup->groups = with_room(lineup->groups, lineup->group_count, sizeof(LineupGroup));
    lineup->groups[lineup->group_count++] = group;
}

void lineup_add_dependency(Lineup *lineup, LineupDependency dependency)
{
    dependency.name = g_string_chunk_insert(lineup->names, dependency.name);
    lineup->dependencies =
        with_room(lineup->dependencies, lineup->dependency_count, sizeof(LineupDependency));
    lineup->dependencies[lineup->dependency_count++] = dependency;
}

void lineup_add_entry(Lineup *lineup, LineupEntry entry)
{
    entry.name = g_string_chunk_insert(lineup->names, entry.name);
    lineup->entries = with_room(lineup->entries, lineup->entry_count, sizeof(LineupEntry));
    lineup->entries[lineup->entry_count++] = entry;
}

void lineup_add_process(Lineup *lineup, const char *name, bool is_spare)
{
    const int entry = lineup->entry_count - 1;
    g_assert(entry >= 0);
    g_assert(!is_spare ||
             (lineup->process_count > 0 && lineup->processes[lineup->process_count - 1].entry == entry));
    lineup->processes = with_room(lineup->processes, lineup->process_count, sizeof(LineupProcess));
    lineup->processes[lineup->process_count++] =
        (LineupProcess){g_string_chunk_insert(lineup->names, name), entry, is_spare,
                        .first_consumer = lineup->consumer_count};
}

void lineup_add_consumer(Lineup *lineup, const char *name)
{
    const int process = lineup->process_count - 1;
    g_assert(process >= 0);
    lineup->processes[process].consumer_count++;
    lineup->consumers = with_room(lineup->consumers, lineup->consumer_count, sizeof(LineupConsumer));
    lineup->consumers[lineup->consumer_count++] = (LineupConsumer){g_string_chunk_insert(lineup->names, name),
                                                                   process, lineup->processes[process].entry};
}

char *lineup_partition_name(const Lineup *lineup, int partition)
{
    const LineupTopic *topic = &lineup->topics[lineup->topic_of_partition[partition]];
    return g_strdup_printf("%s-%d", topic->name, partition - topic->first_partition);
}

int lineup_partition_of(const Lineup *lineup, int group, int group_partition)
{
    const LineupGroup *own = &lineup->groups[group];
    g_assert(group_partition >= own->first_group_partition &&
             group_partition < own->first_group_partition + own->group_partition_count);
    const int *topic = &own->topics.topics[own->topics.count - 1];
    while (group_partition - own->shifts[*topic] < lineup->topics[*topic].first_partition)
        topic--;
    return group_partition - own->shifts[*topic];
}
