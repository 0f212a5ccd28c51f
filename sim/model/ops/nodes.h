/* What follows when machines go away.
 *
 * A lost node takes its processes along without a word. Kubernetes evicts their pods only when it has given
 * the node up, and the workload then creates new ones. If the node is back before that, the same pods start
 * again. A spot node is drained on its notice: each pod gets SIGTERM at once, and is killed when its grace
 * period or the notice is over.
 *
 * Pods and brokers are dealt to the zones in turn, so each partition's replicas lie in different zones. */
#pragma once

#include "model/ops/workload.h"

/* The event takes this pod's node, whether or not the pod's process is running. */
void nodes_take_pod(Pod *pod, const EventSpec *event);

/* Tells the trace that the event is about to take so many of the workload's pods. */
void nodes_announce(const Workload *workload, const EventSpec *event, int pods);

/* The brokers' part of a lost zone or of a rolling restart, which takes several steps. */
typedef struct BrokerOutage {
    Cluster *cluster;
    const EventSpec *event;
    bool *taken; /* by broker: whether this event has taken it down. The owner frees it */
    int next;    /* the broker whose turn it is */
    Timer step;
} BrokerOutage;

/* `event` outlives the outage, which does not move in memory. */
void broker_outage_begin(BrokerOutage *outage, Cluster *cluster, const EventSpec *event);
