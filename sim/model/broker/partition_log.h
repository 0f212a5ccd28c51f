/* What a broker answers to a fetch. A log is a pure function of time, so the moment of the answer is worked
 * out when the request is sent, and again when the cluster changes; no event stands for the wait. */
#pragma once

#include "model/broker/cluster.h"

static inline int partition_leader(const World *world, const Leadership *leadership, int partition)
{
    return leadership_leader(leadership, partition, scenario_topic_of(world->scenario, partition)->replicas);
}

/* The error with which `broker` would meet a fetch of the partition now. */
static inline KafkaError partition_log_error(const Cluster *cluster, int broker, int partition)
{
    if (!cluster->brokers[broker].up)
        return ERROR_DISCONNECTED;
    return partition_leader(cluster->world, cluster->leadership, partition) == broker
               ? ERROR_NONE
               : ERROR_NOT_LEADER_OR_FOLLOWER;
}

/* Records that arrive after this time are not yet replicated, and so hidden from consumers. */
static inline Micros partition_log_stalled_since(const Cluster *cluster, int partition)
{
    if (cluster->unnoticed_crashes == 0)
        return NEVER;
    return cluster_stall(cluster, partition, scenario_topic_of(cluster->world->scenario, partition)->replicas)
        .since;
}

/* The high watermark at `time`. */
static inline int64_t partition_log_end(const Cluster *cluster, int partition, Micros time)
{
    Micros stalled_since = partition_log_stalled_since(cluster, partition);
    return arrivals_count(&cluster->world->logs[partition], MIN(time, stalled_since));
}

/* When the record at `offset` can first be fetched. It is NEVER if that cannot happen as things stand. */
static inline Micros partition_log_visible_at(const Cluster *cluster, int partition, int64_t offset)
{
    Micros arrival = arrivals_await(&cluster->world->logs[partition], offset);
    return arrival <= partition_log_stalled_since(cluster, partition) ? arrival : NEVER;
}
