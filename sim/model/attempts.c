#include "model/attempts.h"

void attempts_init(Attempts *attempts, const World *world)
{
    const Scenario *scenario = world->scenario;
    *attempts = (Attempts){world, g_new0(GroupPartitionAttempts, (size_t)scenario->group_partition_count),
                           g_new(RandomKey, (size_t)scenario->topic_count)};
    for (int topic = 0; topic < scenario->topic_count; topic++)
        attempts->topic_keys[topic] = world_key(world, scenario->topics[topic].name, "work");
}

void attempts_clear(Attempts *attempts)
{
    g_free(attempts->group_partitions);
    g_free(attempts->topic_keys);
}

static GroupPartitionAttempts *group_partition_of(const Attempts *attempts, Reading reading)
{
    return &attempts->group_partitions[scenario_group_partition(attempts->world->scenario, reading.group,
                                                                reading.partition)];
}

static Work begin_attempt(const Attempts *attempts, Reading reading, int attempt)
{
    const Scenario *scenario = attempts->world->scenario;
    const TopicSpec *topic = scenario_topic_of(scenario, reading.partition);
    const PoisonRecord *poison = NULL;
    int poison_count = 0;
    for (int i = 0; i < topic->poison_count; i++)
        if (topic->poison[i].partition == reading.partition && poison_count++ == 0)
            poison = &topic->poison[i];
    const RandomKey topic_key = attempts->topic_keys[scenario->topic_of_partition[reading.partition]];
    return work_begin(reading.model,
                      random_bits(topic_key, (uint64_t)(reading.partition - topic->first_partition)), attempt,
                      poison, poison_count);
}

Work *attempts_first_work(Attempts *attempts, Reading reading)
{
    GroupPartitionAttempts *group_partition = group_partition_of(attempts, reading);
    if (group_partition->first.model != reading.model)
        group_partition->first = begin_attempt(attempts, reading, 0);
    return &group_partition->first;
}

Work *attempts_work(Attempts *attempts, Reading reading, OffsetRange *range)
{
    GroupPartitionAttempts *group_partition = group_partition_of(attempts, reading);
    if (range->first >= group_partition->reached)
        return attempts_first_work(attempts, reading);
    if (range->first != group_partition->replay_next || group_partition->replay.model != reading.model) {
        group_partition->attempt =
            range->first < group_partition->replay_next ? group_partition->attempt % INT16_MAX + 1 : 1;
        group_partition->replay = begin_attempt(attempts, reading, group_partition->attempt);
        group_partition->replay_next = range->first;
    }
    range->end = MIN(range->end, group_partition->reached);
    return &group_partition->replay;
}

int64_t attempts_next_rare(Attempts *attempts, Reading reading, OffsetRange range, double share)
{
    GroupPartitionAttempts *group_partition = group_partition_of(attempts, reading);
    if (share > group_partition->common_below || range.first < group_partition->common.first ||
        range.first > group_partition->common.end)
        group_partition->common = (OffsetRange){range.first, range.first};
    group_partition->common_below = share;
    if (group_partition->common.end < range.end)
        group_partition->common.end =
            work_next_in_tail(attempts_first_work(attempts, reading),
                              (OffsetRange){group_partition->common.end, range.end}, share);
    return MIN(group_partition->common.end, range.end);
}

void attempts_note_started(Attempts *attempts, Reading reading, OffsetRange range)
{
    GroupPartitionAttempts *group_partition = group_partition_of(attempts, reading);
    if (range.first < group_partition->reached)
        group_partition->replay_next = range.end;
    group_partition->reached = MAX(group_partition->reached, range.end);
}

void attempts_take_back(Attempts *attempts, Reading reading, OffsetRange range)
{
    GroupPartitionAttempts *group_partition = group_partition_of(attempts, reading);
    if (group_partition->replay_next == range.end)
        group_partition->replay_next = range.first;
    else if (group_partition->reached == range.end)
        group_partition->reached = range.first;
}
