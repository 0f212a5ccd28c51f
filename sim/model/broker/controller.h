/* Runs the cluster: it builds it, hands each request to its coordinator, and elects leaders as brokers
 * come and go. */
#pragma once

#include "model/broker/cluster.h"

/* All brokers start up, with each partition led by its first replica. `world` outlives the cluster. */
Cluster *cluster_new(World *world);

/* The engine's timers must have been dropped first. */
void cluster_free(Cluster *cluster);

/* Brings the committed offsets, and their trace, up to date. */
void cluster_settle(Cluster *cluster);

/* Kills a broker that is up. It stays the leader of its partitions until its session runs out. */
void cluster_crash_broker(Cluster *cluster, int broker);

/* Shuts down a broker that is up, after moving its partitions to other leaders. */
void cluster_stop_broker(Cluster *cluster, int broker);

/* Starts a broker that is down. */
void cluster_start_broker(Cluster *cluster, int broker);

/* Gives each partition back to its first replica, if that is up. */
void cluster_elect_preferred_leaders(Cluster *cluster);
