/* Who is there: the names behind the numbers of a trace, and the few facts that its readers use. It is all
 * that the observers, the story and the timeline know beside the events, so a trace need not come from a
 * scenario.
 *
 * Only names are needed. Each other fact has a value that says "not known", and what rests on it is then left
 * untold. A lineup lists topics only if its trace says who holds their partitions. */
#pragma once

#include "engine/wall_clock.h"
#include "kafka/partitions.h"
#include "kafka/release.h"

typedef struct LineupTopic {
    const char *name;
    int first_partition; /* the id of its partition 0 */
    int partitions;      /* at time 0; none if it is created later */
    int most_partitions; /* once all are added */
} LineupTopic;

/* A stretch in which a topic is written to at another rate. */
typedef struct LineupBurst {
    int topic;
    Micros at;
    Micros length;
    Micros every; /* above 0; NEVER if it comes once */
} LineupBurst;

/* A group partition is one partition as read by one group. Those of a group are numbered together. */
typedef struct LineupGroup {
    const char *name;
    TopicSet topics; /* all that any member ever subscribes to */
    int *shifts;     /* by topic: from a partition's id to the number of its group partition */
    int first_group_partition;
    int group_partition_count;
} LineupGroup;

/* Processes that run the same application, such as the pods of a Deployment. */
typedef struct LineupEntry {
    const char *name;
    int pods;                /* that it starts with */
    bool is_dormant;         /* it has no pods until an event starts it */
    bool is_autoscaled;      /* having no pods is then no outage */
    double tolerance;        /* the share by which its autoscaler lets the size be wrong, or 0 */
    Micros shutdown_timeout; /* after which a stopping application gives up on its consumers, or NEVER */
    int topic_count;         /* that its consumers subscribe to, or 0 */
    bool commits_async;
    bool blocks_event_loop;     /* with its work on a record, and so stops its heartbeats */
    bool rejoins_without_poll;  /* it has no rebalance callback for the client to wait for */
    bool outlives_refused_join; /* its framework polls again when a join is refused, whatever its client does
                                 */
} LineupEntry;

/* Something outside Kafka that consumers call for each record. */
typedef struct LineupDependency {
    const char *name;
    int concurrency; /* the calls that it serves at once, or 0 */
    Micros takes;    /* the mean time in which it serves one, or 0 */
} LineupDependency;

typedef struct LineupProcess {
    const char *name;
    int entry;
    bool is_spare; /* in a rolling deploy it takes turns with the process before it, which has as many threads
                    */
    int first_consumer;
    int consumer_count;
} LineupProcess;

/* One thread of a process, which is one member of a group at a time. */
typedef struct LineupConsumer {
    const char *name;
    int process;
    int entry;
} LineupConsumer;

typedef struct Lineup {
    const char *name;
    Micros duration;   /* every event comes before this, or at it */
    Micros warmup;     /* what comes before this is left out of the metrics; it is less than `duration` */
    int warmup_events; /* how many of a scenario's events fall in the warm-up */
    int brokers;       /* or 0 */
    Release client;    /* one of the library that every consumer runs; all zeros if they run several */
    WallClock clock;
    /* An excerpt's stretch lies between its `warmup` and its `duration` (observe/excerpt.h). */
    bool is_excerpt;
    Micros whole_duration; /* of the run that it is an excerpt of */

    int topic_count;
    LineupTopic *topics;
    GArray *bursts; /* of LineupBurst */
    int partition_count;
    int *topic_of_partition;
    int group_count;
    LineupGroup *groups;
    int group_partition_count;
    int dependency_count;
    LineupDependency *dependencies;
    int entry_count;
    LineupEntry *entries;
    int process_count;
    LineupProcess *processes;
    int consumer_count;
    LineupConsumer *consumers;
    GStringChunk *names;
} Lineup;

/* A lineup of nobody. It keeps copies of all names that it is given. */
Lineup *lineup_new(const char *name, Micros duration);
void lineup_free(Lineup *lineup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineup, lineup_free)

/* Things are numbered from 0 in the order in which they are added. All topics come before the first group. A
 * process belongs to the entry that was added last, and a consumer to the last process. */
void lineup_add_topic(Lineup *lineup, const char *name, int partitions, int most_partitions);
void lineup_add_group(Lineup *lineup, const char *name, TopicSet topics);
void lineup_add_dependency(Lineup *lineup, LineupDependency dependency);
void lineup_add_entry(Lineup *lineup, LineupEntry entry);
void lineup_add_process(Lineup *lineup, const char *name, bool is_spare);
void lineup_add_consumer(Lineup *lineup, const char *name);

/* Returns a new string such as "orders-3". */
char *lineup_partition_name(const Lineup *lineup, int partition);

/* The group must read the partition's topic. */
static inline int lineup_group_partition(const Lineup *lineup, int group, int partition)
{
    return partition + lineup->groups[group].shifts[lineup->topic_of_partition[partition]];
}

/* The partition that one of the group's group partitions stands for. */
int lineup_partition_of(const Lineup *lineup, int group, int group_partition);

static inline const LineupEntry *lineup_entry_of(const Lineup *lineup, int consumer)
{
    return &lineup->entries[lineup->consumers[consumer].entry];
}

/* The consumer by whose name this one is known once a deploy is over: for a thread of a spare process it is
 * the same thread of the process before, and otherwise the consumer itself. */
static inline int lineup_namesake(const Lineup *lineup, int consumer)
{
    const LineupProcess *process = &lineup->processes[lineup->consumers[consumer].process];
    return process->is_spare ? consumer - process->consumer_count : consumer;
}
