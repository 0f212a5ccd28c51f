/* What the busiest consumer would hold if all were members and keys were evenly spread. It is worked out from
 * the settings, and so is a first guess for simulation to try. Capacity is a staircase: what counts is how
 * many partitions of each topic that consumer holds. */
#pragma once

#include "scenario/scenario.h"

typedef struct PartitionShare {
    int partitions;
    double rate; /* in records a second */
    double work; /* the same, where each record counts as many as it costs of the consumer's mean */
} PartitionShare;

typedef struct SizedTopic {
    const TopicSpec *topic;
    int partitions;
    double factor; /* what a record of it costs, as a multiple of the consumer's mean */
    bool grows;    /* it is to get a partition for each consumer */
} SizedTopic;

/* Of SizedTopic, for the caller to free. Those with the most work for a partition come first. */
GArray *sized_topics(const Scenario *calm, const ConsumerSpec *spec);
double sized_topic_partition_work(const SizedTopic *sized);

/* The share of the busiest of that many consumers. `topics` holds SizedTopic. */
PartitionShare largest_share(const GArray *topics, const ConsumerSpec *spec, double consumers);

/* The share of the entry's busiest consumer, at the size that the group has. */
PartitionShare even_share(const Scenario *calm, const EntrySpec *entry);

/* Whether two entries read the same topics in one group. */
bool entries_share_work(const Scenario *scenario, const EntrySpec *one, const EntrySpec *other);

/* The consumers of the other entries that share this one's work. */
int other_consumers(const Scenario *calm, const EntrySpec *entry);
