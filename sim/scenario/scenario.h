/* One validated scenario. It is never changed once read, and any number of runs may share it. */
#pragma once

#include "records/traffic.h"
#include "scenario/consumer_spec.h"
#include "scenario/metric.h"

typedef struct ClusterSpec {
    int brokers;
    Release release;
    BrokerBehaviour behaviour;
    BrokerSettings settings;
    Micros latency; /* one way */
    Micros coordinator_load;
} ClusterSpec;

typedef struct TopicSpec {
    const char *name;
    Traffic traffic;
    int first_partition; /* the id of its partition 0 */
    int replicas;
    int64_t record_bytes;
    int poison_count;
    PoisonRecord *poison; /* by partition id, then offset */
} TopicSpec;

typedef struct EntrySpec {
    const char *name;
    const ConsumerSpec *spec;
    Micros start; /* NEVER: by an event only */
    int threads;
    int first_consumer;
    int consumer_count;
} EntrySpec;

typedef struct ProcessSpec {
    const char *name;
    const EntrySpec *entry;
    int first_consumer;
} ProcessSpec;

/* One KafkaConsumer: a thread of a process. */
typedef struct ConsumerSlot {
    const char *name;
    int process;
    int thread;
} ConsumerSlot;

/* A lane is one partition as read by one group. */
typedef struct GroupSpec {
    const char *name;
    TopicSet topics; /* all that any member ever subscribes to */
    int *lane_shift; /* by topic: add it to a partition id */
    int first_lane;
    int lane_count;
} GroupSpec;

typedef enum EventKind {
    EVENT_PAUSE,
    EVENT_STALL,
    EVENT_SLOW,
    EVENT_CRASH,
    EVENT_STOP,
    EVENT_START,
    EVENT_NETWORK_CUT,
    EVENT_NETWORK_SLOW,
    EVENT_ADD_PARTITIONS,
    EVENT_BROKER_CRASH,
    EVENT_BROKER_STOP,
    EVENT_BROKER_START,
    EVENT_ELECT_LEADERS,
    EVENT_KIND_COUNT,
} EventKind;

enum { BROKER_COORDINATOR = -1, BROKER_ALL_DOWN = -2 };

typedef struct EventSpec {
    int number; /* its place in the file, from 0 */
    EventKind kind;
    Micros at;
    int first_consumer;
    int consumer_count; /* 0 for an event on the cluster */
    Distribution length;
    double factor;
    Micros latency;
    const ConsumerSpec *spec; /* start */
    int topic;
    int partitions;
    int broker;
    int group; /* whose coordinator */
} EventSpec;

typedef struct Scenario {
    const char *name;
    const char *description;
    Micros duration;
    Micros warmup;
    uint64_t seed;
    ClusterSpec cluster;

    int topic_count;
    TopicSpec *topics; /* by name */
    int partition_count;
    int *topic_of_partition;

    int entry_count;
    EntrySpec *entries;
    int process_count;
    ProcessSpec *processes;
    int consumer_count;
    ConsumerSlot *consumers;

    int group_count;
    GroupSpec *groups;
    GHashTable *group_numbers; /* by name */
    int lane_count;

    int event_count;
    EventSpec *events; /* by time, then file order */
    int expect_count;
    Bound *expect;

    GPtrArray *warnings;
    GPtrArray *allocations;
} Scenario;

Scenario *scenario_new(void);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Frees `memory` with the scenario. */
void *scenario_keep(Scenario *scenario, void *memory);
#define SCENARIO_NEW(scenario, type, count)                                                                  \
    ((type *)scenario_keep(scenario, g_new0(type, (size_t)(count) + 1)))

/* Fills {name} and {pod} into a setting's text. NULL stays NULL. */
char *scenario_expand(const Scenario *scenario, const char *text, int consumer);
int scenario_group_of(const Scenario *scenario, const ConsumerSpec *spec, int consumer);

const char *event_kind_name(EventKind kind);

/* "orders-3" */
char *scenario_partition_name(const Scenario *scenario, int partition);

static inline const TopicSpec *scenario_topic_of(const Scenario *scenario, int partition)
{
    return &scenario->topics[scenario->topic_of_partition[partition]];
}

static inline int scenario_lane(const Scenario *scenario, int group, int partition)
{
    return partition + scenario->groups[group].lane_shift[scenario->topic_of_partition[partition]];
}
