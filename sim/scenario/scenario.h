/* One validated scenario. It is never changed once read, and any number of runs may share it. */
#pragma once

#include "engine/wall_clock.h"
#include "metric/metric.h"
#include "records/traffic.h"
#include "scenario/consumer_spec.h"
#include "scenario/pod_spec.h"

typedef struct ClusterSpec {
    int brokers;
    Release release;
    BrokerBehaviour behaviour;
    BrokerSettings settings;
    Micros latency; /* one way */
    bool has_jitter;
    Micros coordinator_load;
} ClusterSpec;

/* A burst as it was written. It is part of its topic's curve too, and is kept only to be named. */
typedef struct BurstSpec {
    Micros at;
    Micros length;
    Micros every;
    const char *topic;
    const struct BurstSpec *next;
} BurstSpec;

typedef struct TopicSpec {
    const char *name;
    Traffic traffic;
    int first_partition; /* the id of its partition 0 */
    int replicas;
    int64_t record_bytes;
    int poison_count;
    PoisonRecord *poison; /* by partition id, then offset */
} TopicSpec;

/* One key under "consumers": a kind of process, and how many of it there are. A replica is one place for a
 * pod, as in a Deployment. Every process that the run can have is numbered beforehand. */
typedef struct EntrySpec {
    const char *name;
    const ConsumerSpec *spec;
    Micros start;           /* NEVER if only an event starts it */
    int threads;            /* consumers in each process */
    int count;              /* processes at the start */
    int replicas;           /* the most that there can be */
    int pods_per_replica;   /* 2 where a rolling deploy can run an old and a new one side by side */
    bool has_changing_pods; /* it has a deploy, a scale event or an autoscaler */
    bool is_statefulset;
    bool scales_in_order;    /* a StatefulSet under podManagementPolicy OrderedReady */
    Micros shutdown_timeout; /* after SIGTERM the application gives up on its consumers; may be NEVER */
    const AutoscaleSpec *autoscale; /* may be NULL */
    FaultSpec faults[FAULT_KIND_COUNT];
    int first_process;
    int first_consumer;
    int consumer_count; /* of all the processes that it can have */
} EntrySpec;

typedef struct ProcessSpec {
    const char *name;
    const EntrySpec *entry;
    int first_consumer;
    int replica;
    bool is_spare; /* it is the second process of its replica, and has the number after the first */
} ProcessSpec;

/* One KafkaConsumer: a thread of a process. */
typedef struct ConsumerSlot {
    const char *name;
    int process;
    int thread;
} ConsumerSlot;

/* A group partition is one partition as read by one group. */
typedef struct GroupSpec {
    const char *name;
    TopicSet topics;            /* all that any member ever subscribes to */
    int *group_partition_shift; /* by topic: added to a partition id, it gives the group partition */
    int first_group_partition;
    int group_partition_count;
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
    EVENT_DEPLOY,
    EVENT_SCALE,
    EVENT_FAIL,
    EVENT_CREATE_TOPIC,
    EVENT_NODE_LOSS,
    EVENT_SPOT_NOTICE,
    EVENT_ZONE_LOSS,
    EVENT_BROKER_ROLL,
    EVENT_KIND_COUNT,
} EventKind;

static inline bool event_takes_nodes(EventKind kind)
{
    return kind == EVENT_NODE_LOSS || kind == EVENT_SPOT_NOTICE || kind == EVENT_ZONE_LOSS;
}

enum { BROKER_COORDINATOR = -1, BROKER_ALL_DOWN = -2 };

typedef struct EventSpec {
    int number;   /* its place in the file, from 0 */
    int who_item; /* an event becomes one of these for each item in its "who" */
    EventKind kind;
    Micros at;
    int first_consumer;
    int consumer_count;               /* 0 for an event on the cluster or on a dependency */
    PodPortion portion;               /* of the pods that those consumers have at that time */
    const DependencySpec *dependency; /* that fails or is slow; may be NULL */
    Distribution length;
    double factor;
    Micros latency;
    const ConsumerSpec *spec; /* the consumer that a start or a deploy runs */
    bool has_own_spec;        /* its `set` makes `spec` differ from what earlier deploys have left */
    Rollout rollout;
    MachineOutage outage;
    const PodTimes *times;
    int count;
    int topic;
    int partitions;
    int broker;
    int group; /* the group whose coordinator BROKER_COORDINATOR means */
} EventSpec;

/* The kinds of warning that a caller may need to tell apart. Several can be joined with |. */
typedef enum WarningKind {
    WARNING_OTHER = 1 << 0,
    WARNING_SKIPPED = 1 << 1,     /* an event or a burst is not played */
    WARNING_MISSED_PEAK = 1 << 2, /* the run ends before the peak of a topic's curve */
    WARNING_ASSUMED = 1 << 3,     /* it lists the values that are still guesses */
} WarningKind;

typedef struct Scenario {
    const char *name;
    const char *description;
    Micros duration;
    Micros warmup;
    Micros deadline;      /* after which a record is late; 0 if there is none */
    Micros budget_window; /* for late_share_max; 0 if there is none */
    WallClock clock;
    uint64_t seed;
    ClusterSpec cluster;

    int topic_count;
    TopicSpec *topics;       /* sorted by name */
    const BurstSpec *bursts; /* a list, which may be empty */
    int partition_count;
    int *topic_of_partition;

    int dependency_count;
    DependencySpec *dependencies;

    int entry_count;
    EntrySpec *entries;
    int process_count;
    ProcessSpec *processes;
    int consumer_count;
    ConsumerSlot *consumers;

    int group_count;
    GroupSpec *groups;
    GHashTable *group_numbers; /* from a group's name to its place in `groups` */
    int group_partition_count;

    int event_count;
    EventSpec *events; /* sorted by time, and then by their order in the file */
    int expect_count;
    Bound *expect;

    GPtrArray *warnings; /* texts, each of which begins with its path */
    GHashTable
        *warning_kinds; /* from one of those pointers to its WarningKind, unless that is WARNING_OTHER */
    GPtrArray *allocations;
} Scenario;

Scenario *scenario_new(void);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Returns a new array of the warnings of those kinds, in their order. The scenario owns the texts. */
GPtrArray *scenario_warnings_of(const Scenario *scenario, unsigned kinds);

/* Makes the scenario the owner of `memory`, and returns it. */
void *scenario_keep(Scenario *scenario, void *memory);

/* A zeroed array that the scenario owns. It has one item more than asked for, so it is never NULL. */
#define SCENARIO_NEW(scenario, type, count)                                                                  \
    ((type *)scenario_keep(scenario, g_new0(type, (size_t)(count) + 1)))

/* Returns a new copy of a setting's text, with {name}, {pod} and {thread} filled in. NULL stays NULL. If
 * `pod` is NULL, the pod has the name of its replica. */
char *scenario_expand_in_pod(const Scenario *scenario, const char *text, int consumer, const char *pod);

static inline char *scenario_expand(const Scenario *scenario, const char *text, int consumer)
{
    return scenario_expand_in_pod(scenario, text, consumer, NULL);
}

/* The number of the group that the consumer joins when it runs with this spec. */
int scenario_group_of(const Scenario *scenario, const ConsumerSpec *spec, int consumer);

/* The word that "do" has for it. */
const char *event_kind_name(EventKind kind);

static inline const ProcessSpec *scenario_process_of(const Scenario *scenario, int consumer)
{
    return &scenario->processes[scenario->consumers[consumer].process];
}

/* The replica's first process, whose name is also the replica's. */
static inline const ProcessSpec *scenario_replica(const Scenario *scenario, const EntrySpec *entry,
                                                  int replica)
{
    return &scenario->processes[entry->first_process + replica * entry->pods_per_replica];
}

/* The consumer that is the same thread in its replica's first process. That is the consumer itself, unless
 * its process is a spare. */
static inline int scenario_consumer_in_first_process(const Scenario *scenario, int consumer)
{
    const ProcessSpec *process = scenario_process_of(scenario, consumer);
    return process->is_spare ? consumer - process->entry->threads : consumer;
}

static inline const TopicSpec *scenario_topic_of(const Scenario *scenario, int partition)
{
    return &scenario->topics[scenario->topic_of_partition[partition]];
}

static inline const WorkModel *scenario_work_of(const Scenario *scenario, const ConsumerSpec *spec,
                                                int partition)
{
    return spec->work_by_topic != NULL ? spec->work_by_topic[scenario->topic_of_partition[partition]]
                                       : &spec->work;
}

/* The group must read the partition's topic. */
static inline int scenario_group_partition(const Scenario *scenario, int group, int partition)
{
    return partition + scenario->groups[group].group_partition_shift[scenario->topic_of_partition[partition]];
}
