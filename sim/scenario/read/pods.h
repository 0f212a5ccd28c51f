/* Reads deploys, changes of size and random faults. Defaults are those of Kubernetes. */
#pragma once

#include "scenario/json/node.h"

/* What the events mean for the number of pods. */
typedef struct PodEvents {
    GHashTable
        *by_entry;    /* from an entry's name to a GArray of Node, which are its deploys and scale events */
    GArray *on_nodes; /* of Node: the events that take nodes away */
    bool topics_may_change;
} PodEvents;

/* The caller frees the result's table and array. */
PodEvents pod_events_gather(const Node *events);

/* Reads an entry's autoscaler and random faults, and works out the room that it needs for pods to come. Its
 * spec, start and count must have been read. */
void read_pods(const Node *node, const PodEvents *events, EntrySpec *entry);

Rollout read_rollout(const Node *event);
