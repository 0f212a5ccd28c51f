#include "study/check/even_share.h"

#include "scenario/work_estimate.h"

#include <math.h>

double sized_topic_partition_work(const SizedTopic *sized)
{
    return sized->topic->traffic.rate * sized->factor / sized->partitions;
}

static int heaviest_first(const void *a, const void *b)
{
    return (sized_topic_partition_work(a) < sized_topic_partition_work(b)) -
           (sized_topic_partition_work(a) > sized_topic_partition_work(b));
}

GArray *sized_topics(const Scenario *calm, const ConsumerSpec *spec)
{
    GArray *topics = g_array_new(FALSE, FALSE, sizeof(SizedTopic));
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &calm->topics[spec->topics.topics[i]];
        const SizedTopic sized = {topic, traffic_most_partitions(&topic->traffic),
                                  estimate_topic_factor(spec, spec->topics.topics[i]), false};
        g_array_append_val(topics, sized);
    }
    g_array_sort(topics, heaviest_first);
    return topics;
}

bool entries_share_work(const Scenario *scenario, const EntrySpec *one, const EntrySpec *other)
{
    return scenario_group_of(scenario, one->spec, one->first_consumer) ==
               scenario_group_of(scenario, other->spec, other->first_consumer) &&
           topic_set_equal(&one->spec->topics, &other->spec->topics);
}

int other_consumers(const Scenario *calm, const EntrySpec *entry)
{
    int consumers = 0;
    for (const EntrySpec *other = calm->entries; other < calm->entries + calm->entry_count; other++)
        if (other != entry && other->start < calm->duration && entries_share_work(calm, entry, other))
            consumers += other->count * other->threads;
    return consumers;
}

static double partitions_among(const SizedTopic *sized, double consumers)
{
    return sized->grows ? fmax(sized->partitions, consumers) : sized->partitions;
}

/* Range gives the odd partition of every topic to one consumer. The others even out the total. */
PartitionShare largest_share(const GArray *topics, const ConsumerSpec *spec, double consumers)
{
    double total = 0;
    for (guint i = 0; i < topics->len; i++)
        total += partitions_among(&g_array_index(topics, SizedTopic, i), consumers);
    const bool is_range = spec->settings.group_protocol == PROTOCOL_CLASSIC &&
                          spec->settings.assignors.items[0] == ASSIGNOR_RANGE;
    const double most = is_range ? total : ceil(total / consumers);
    PartitionShare share = {0};
    for (guint i = 0; i < topics->len; i++) {
        const SizedTopic *sized = &g_array_index(topics, SizedTopic, i);
        const double partitions = partitions_among(sized, consumers);
        const double held = fmin(ceil(partitions / consumers), most - share.partitions);
        share.partitions += (int)held;
        share.rate += sized->topic->traffic.rate * held / partitions;
        share.work += sized->topic->traffic.rate * sized->factor * held / partitions;
    }
    return share;
}

PartitionShare even_share(const Scenario *calm, const EntrySpec *entry)
{
    g_autoptr(GArray) topics = sized_topics(calm, entry->spec);
    return largest_share(topics, entry->spec,
                         MAX(other_consumers(calm, entry) + entry->count * entry->threads, 1));
}
