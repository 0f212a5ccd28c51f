#include "model/broker/cluster.h"

ReplicationStall cluster_stall(const Cluster *cluster, int64_t partition, int64_t replicas)
{
    ReplicationStall stall = {.since = NEVER};
    const int brokers = cluster->spec->brokers;
    for (int i = 0; i < MIN(replicas, brokers) && cluster->unnoticed_crashes > 0; i++) {
        const Broker *replica = &cluster->brokers[(partition + i) % brokers];
        if (timer_is_set(&replica->fence))
            stall = (ReplicationStall){MIN(stall.since, replica->crashed_at),
                                       MAX(stall.until, replica->fence.due)};
    }
    return stall;
}

void cluster_watch(Cluster *cluster, ClusterWatcher *watcher)
{
    watcher->place = (GList){.data = watcher};
    g_queue_push_tail_link(&cluster->watchers, &watcher->place);
}

void cluster_unwatch(Cluster *cluster, ClusterWatcher *watcher)
{
    g_queue_unlink(&cluster->watchers, &watcher->place);
}
