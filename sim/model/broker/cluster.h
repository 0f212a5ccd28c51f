/* The state of the cluster: which brokers are up, who leads what, and what is committed. Brokers and
 * leaders change only in controller.c. */
#pragma once

#include "model/network.h"

typedef struct Cluster Cluster;
typedef struct Group Group;

typedef struct Broker {
    Cluster *cluster;
    bool up;
    Micros crashed_at;
    Timer fence; /* set from a crash until the controller notices it */
} Broker;

/* A watcher is called after every change in brokers or leaders. */
typedef struct ClusterWatcher {
    GList place;
    void (*changed)(void *context);
    void *context;
} ClusterWatcher;

/* During a skip, a consumer commits "all that had arrived by this time" instead of offsets. Most such
 * commits are overwritten unread, so the offsets are worked out only when somebody asks for them. */
typedef struct TimedCommit {
    GList place; /* in its group's list */
    Group *group;
    PartitionList *partitions; /* NULL when there is none */
    Micros arrived_by;
    Micros stored_at;
    Micros gap; /* since the consumer's commit before */
} TimedCommit;

struct Cluster {
    World *world;
    const ClusterSpec *spec;
    Network network;
    Broker *brokers;
    int unnoticed_crashes;  /* brokers that have crashed and are not yet fenced */
    Leadership *leadership; /* a g_rc_box, replaced at each election */
    Timer leader_check;
    GQueue watchers;
    Micros served_at; /* when a coordinator last took up a request or finished a write */
    Group *groups;
    int64_t *committed;         /* by group partition */
    TimedCommit *timed_commits; /* by consumer */
};

/* The watcher must stay in place until cluster_unwatch. */
void cluster_watch(Cluster *cluster, ClusterWatcher *watcher);
void cluster_unwatch(Cluster *cluster, ClusterWatcher *watcher);

/* Writes need every in-sync replica, and a crashed broker counts as one until it is fenced. */
typedef struct ReplicationStall {
    Micros since; /* NEVER when there is none */
    Micros until;
} ReplicationStall;

/* The stall, as things stand, of writes to a partition with that many replicas. */
ReplicationStall cluster_stall(const Cluster *cluster, int64_t partition, int64_t replicas);
