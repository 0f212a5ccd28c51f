/* The parts of the scenario reader, and the keys that each accepts. */
#pragma once

#include "scenario/json/node.h"

/* A duration, or an object that names a distribution. Absent, it is 0. */
Distribution read_distribution(const Node *node);

/* Fills ClientSettings or BrokerSettings with the release's defaults and then with `config`. */
void read_config(const Node *config, SettingSide side, Release release, void *values);

void read_topics(const Node *topics);
int read_topic_name(const Node *node);

/* `points_left` is what remains of the limit that all curves share. */
void read_rate(const Node *node, Traffic *traffic, int *points_left);
void read_weights(const Node *node, Traffic *traffic);

/* After the events, which may add partitions. */
void number_partitions(const Node *topics);

const ConsumerSpec *read_consumer_spec(const Node *node);
void read_consumers(const Node *consumers, const Node *events);

/* What the events mean for the number of pods. */
typedef struct PodEvents {
    GHashTable *by_entry; /* a GArray of Node: its deploys and scales. The caller frees the table */
    bool topics_may_change;
} PodEvents;

PodEvents pod_events_gather(const Node *events);

/* An entry's autoscaler and random faults, and the room that it needs for pods to come. */
void read_pods(const Node *node, const PodEvents *events, EntrySpec *entry);
PodTimes read_pod_times(const Node *node);
Rollout read_rollout(const Node *event);

/* The consumers that a name stands for. */
typedef struct Target {
    const EntrySpec *entry;
    int first_consumer;
    int consumer_count;
} Target;

void read_events(const Node *events, const Node *consumers);

/* Gives each start and deploy the consumer that its `set` describes. The events are in order of time. */
void read_event_specs(const Node *events, const Node *consumers);

/* These come last, as they depend on every consumer that any event may start. */
void read_cluster(const Node *node);
void form_groups(const Node *root);

/* Warns of the values that are still assumed. */
void read_assumed(const Node *marks);

/* Calls `visit` for each entry and each event that has its own `set`. */
typedef void (*SpecVisitor)(const Node *place, const ConsumerSpec *spec, Target target, void *context);
void visit_consumer_specs(const Node *root, SpecVisitor visit, void *context);
