/* The brokers: which are up, and who leads what. */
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

/* Told of every change in brokers or leaders. */
typedef struct ClusterWatcher {
    GList place;
    void (*changed)(void *context);
    void *context;
} ClusterWatcher;

/* A consumer's last commit, while it is still a time and not yet offsets. Most are overwritten unread. */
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
    int unnoticed_crashes;
    Leadership *leadership;
    Timer leader_check;
    GQueue watchers;
    Group *groups;
    int64_t *committed;         /* by group partition */
    TimedCommit *timed_commits; /* by consumer */
};

Cluster *cluster_new(World *world);
void cluster_free(Cluster *cluster);

/* Brings the committed offsets, and their trace, up to date. */
void cluster_settle(Cluster *cluster);

void cluster_watch(Cluster *cluster, ClusterWatcher *watcher);
void cluster_unwatch(Cluster *cluster, ClusterWatcher *watcher);

/* The first two need a broker that is up, the third one that is down. */
void cluster_crash_broker(Cluster *cluster, int broker);
void cluster_stop_broker(Cluster *cluster, int broker);
void cluster_start_broker(Cluster *cluster, int broker);

/* Gives each partition back to its first replica, if that is up. */
void cluster_elect_preferred_leaders(Cluster *cluster);

/* Writes need every in-sync replica, and a crashed broker counts as one until it is fenced. */
typedef struct Stall {
    Micros since; /* NEVER when there is none */
    Micros until;
} Stall;

Stall cluster_stall(const Cluster *cluster, int64_t partition, int64_t replicas);
