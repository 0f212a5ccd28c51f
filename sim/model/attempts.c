#include "model/attempts.h"

static RandomKey key_of_topic(const TopicSpec *topic, uint64_t seed)
{
    return random_key(seed, topic->name, "work");
}

void attempts_init(Attempts *attempts, const World *world)
{
    const Scenario *scenario = world->scenario;
    *attempts = (Attempts){scenario, g_new0(PartitionAttempts, (size_t)scenario->group_partition_count),
                           g_new(RandomKey, (size_t)scenario->topic_count),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int topic = 0; topic < scenario->topic_count; topic++)
        attempts->topic_keys[topic] = key_of_topic(&scenario->topics[topic], world->engine->seed);
}

void attempts_clear(Attempts *attempts)
{
    g_free(attempts->group_partitions);
    g_free(attempts->topic_keys);
    g_hash_table_unref(attempts->poison_failures);
}

static Work work_of_attempt(const TopicSpec *topic, RandomKey topic_key, Reading reading, int attempt)
{
    const PoisonRecord *poison = NULL;
    int poison_count = 0;
    for (int i = 0; i < topic->poison_count; i++)
        if (topic->poison[i].partition == reading.partition && poison_count++ == 0)
            poison = &topic->poison[i];
    return work_begin(reading.model,
                      random_bits(topic_key, (uint64_t)(reading.partition - topic->first_partition)), attempt,
                      poison, poison_count);
}

/* This is seldom called, and would keep its callers, which every batch calls, from being inlined. */
__attribute__((noinline)) static Work begin_attempt(const Attempts *attempts, Reading reading, int attempt)
{
    const int topic = attempts->scenario->topic_of_partition[reading.partition];
    return work_of_attempt(&attempts->scenario->topics[topic], attempts->topic_keys[topic], reading, attempt);
}

Work attempts_first_work_by_seed(const Scenario *scenario, uint64_t seed, int partition,
                                 const WorkModel *model)
{
    const TopicSpec *topic = scenario_topic_of(scenario, partition);
    return work_of_attempt(topic, key_of_topic(topic, seed),
                           (Reading){.partition = partition, .model = model}, 0);
}

Work *attempts_first_work(Attempts *attempts, Reading reading)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    if (progress->first.model != reading.model)
        progress->first = begin_attempt(attempts, reading, 0);
    return &progress->first;
}

Work *attempts_find_work(Attempts *attempts, Reading reading, OffsetRange *range)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    if (range->first >= progress->reached)
        return attempts_first_work(attempts, reading);
    if (range->first != progress->replay_next || progress->replay.model != reading.model) {
        progress->attempt = range->first < progress->replay_next ? progress->attempt % INT16_MAX + 1 : 1;
        progress->replay = begin_attempt(attempts, reading, progress->attempt);
        progress->replay_next = range->first;
    }
    range->end = MIN(range->end, progress->reached);
    return &progress->replay;
}

int64_t attempts_next_rare(Attempts *attempts, Reading reading, OffsetRange range, double share)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    if (share > progress->common_below || range.first < progress->common.first ||
        range.first > progress->common.end)
        progress->common = (OffsetRange){range.first, range.first};
    progress->common_below = share;
    if (progress->common.end < range.end)
        progress->common.end = work_next_in_tail(attempts_first_work(attempts, reading),
                                                 (OffsetRange){progress->common.end, range.end}, share);
    return MIN(progress->common.end, range.end);
}

bool attempts_meet_poison(Attempts *attempts, int group, const PoisonRecord *poison)
{
    if (poison == NULL || poison->fails == 0)
        return false;
    int64_t *failures = g_hash_table_lookup(attempts->poison_failures, poison);
    if (failures == NULL) {
        failures = g_new0(int64_t, (size_t)attempts->scenario->group_count);
        g_hash_table_insert(attempts->poison_failures, (void *)poison, failures);
    }
    return failures[group]++ < poison->fails;
}

void attempts_take_back(Attempts *attempts, Reading reading, OffsetRange range)
{
    PartitionAttempts *progress = attempts_progress_of(attempts, reading);
    if (progress->replay_next == range.end)
        progress->replay_next = range.first;
    else if (progress->reached == range.end)
        progress->reached = range.first;
}
