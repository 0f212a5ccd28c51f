/* The parts of the observer, and what each keeps. */
#pragma once

#include "engine/histogram.h"
#include "observe/observer.h"

/* ledger.c: which records were processed, and how late. */
typedef struct GroupPartitionLedger {
    OffsetSet done;
    OffsetSet pending;
    int64_t first_counted; /* those below arrived in the warm-up */
    int64_t first_owed;    /* those below were passed over while the group formed, in the warm-up */
    Micros late_since;     /* the arrival of the first of a run of late records; NEVER outside one */
    Micros late_until;
} GroupPartitionLedger;

/* The latencies of one regime's sample, which also stand for the records that were skipped in it. */
typedef struct RegimeSample {
    Histogram latency;
    double out_of_order;
    double skipped;
} RegimeSample;

typedef struct Ledger {
    GroupPartitionLedger *group_partitions;
    Histogram latency;
    GPtrArray *samples; /* by regime */
    int64_t processed;  /* from time 0, repeats included */
    int64_t distinct;
    Micros longest_drain;
} Ledger;

/* lag.c: committed offsets. */
typedef struct GroupPartitionCommits {
    int64_t base; /* the committed offset or, before the first commit, where reading began */
    Micros advanced_at;
    Micros previous_gap;
    Micros skipped_gap; /* between the commits of a fast-forward, if the last one was such; or 0 */
    Micros first_reset_at;
} GroupPartitionCommits;

typedef struct Lag {
    GroupPartitionCommits *group_partitions;
    int64_t just_committed;
    bool wants_sample;
    int64_t credit; /* in played events; a sample is paid for with them */
    Micros sampled_at;
    Micros next_free_sample;
    Micros free_sample_spacing;
    struct Swings *swings; /* swings.h */
} Lag;

/* mishaps.c */
enum { MOST_MISHAPS = 256 };

typedef struct Mishaps {
    Mishap latest[MOST_MISHAPS]; /* a ring */
    int64_t count;
    int brokers_down;
    int64_t last_broker_lost; /* the number of the mishap that left none */
} Mishaps;

/* spells.c */
typedef struct SpellWatch SpellWatch;

/* ownership.c: who holds what, by the consumers' own view. */
typedef struct GroupPartitionOwners {
    int active;         /* running, unpaused holders */
    int64_t active_sum; /* of their numbers, and so the holder when there is one */
    int last_holder;
} GroupPartitionOwners;

/* shares.c: assignments go by their group's `assignment_serial`. */
typedef struct GroupPartitionShares {
    int given_to;
    int given_in;
    int doubled_in;
    bool ever_doubled;
} GroupPartitionShares;

typedef struct ConsumerView {
    /* ownership.c */
    int group;
    bool running;
    bool paused;
    PartitionList *held;
    /* shares.c */
    bool compares_claims;
    /* states.c */
    bool joining;
    bool busy;
    ConsumerState state; /* but for a network cut */
    Micros cut_until;
    /* causes.c */
    int lives;
    Incident ending; /* why the process is closing */
    Incident gone;   /* why the last one ended */
    Micros gone_at;
    bool gone_is_member; /* as far as the coordinator knows */
    Incident crash;
    Incident frozen;
    Incident cut;
    Incident away;
    Departure departure;
    /* operations.c */
    int operation; /* from its pod's creation until its first assignment, and from its deletion */
} ConsumerView;

/* operations.c */
typedef struct PodView {
    int running_threads;
    bool is_deleted;
    bool exists;
} PodView;

typedef struct EntryView {
    int size;
    bool is_dormant; /* it waits for an event to start it */
    bool was_shrunk; /* by the autoscaler's last change */
    int deploy;      /* the latest of each */
    int scaling;
} EntryView;

typedef struct GroupView {
    /* ownership.c */
    int unowned;
    int overlapping;
    Micros counted_until;
    double idle_s; /* from time 0 */
    /* shares.c */
    Micros generation_at;
    Assignor assignor;
    bool leader_compares_claims;
    int assignment_serial;
    bool receiving_shares;
    int doubled;
    /* episodes.c */
    int latest;    /* the episode that costs go to, or NO_EPISODE */
    int rebalance; /* the one under way, or NO_EPISODE */
    int failover;
    bool rebalancing;
    Micros rebalance_began;
    bool costing_idle;
    double idle_costed_s;
} GroupView;

/* recovery.c */
typedef struct GroupPartitionRecovery GroupPartitionRecovery;
typedef struct GroupRecovery GroupRecovery;

typedef struct Recovery {
    GroupPartitionRecovery *group_partitions;
    GroupRecovery *groups;
} Recovery;

enum { NO_EPISODE = -1 };

struct Observer {
    const Scenario *scenario;
    Arrivals *logs;
    RunResult *result;
    double *metrics;
    Micros counted_from;
    int *partition_of_group_partition;
    Ledger ledger;
    Lag lag;
    Recovery recovery;
    Mishaps mishaps;
    SpellWatch *spells;
    SeriesStep step; /* the one under way */
    Micros step_changed_at;
    int unowned; /* over all groups */
    int overlapping;
    GroupPartitionOwners *owners;
    GroupPartitionShares *shares;
    ConsumerView *consumers;
    GroupView *groups;
    EntryView *entries;
    PodView *pods;
    int pod_count; /* of those that exist */
    Micros pods_counted_until;
    Incident broker_fault;
    int faulty_broker;
};

static inline Arrivals *observer_log(const Observer *observer, int group_partition)
{
    return &observer->logs[observer->partition_of_group_partition[group_partition]];
}

static inline int observer_entry_of(const Observer *observer, int consumer)
{
    return (int)(scenario_process_of(observer->scenario, consumer)->entry - observer->scenario->entries);
}

static inline void observer_raise(Observer *observer, Metric metric, double value)
{
    observer->metrics[metric] = MAX(observer->metrics[metric], value);
}

void ledger_init(Observer *observer);
void ledger_end_warmup(Observer *observer);
void ledger_finish(Observer *observer);

/* Returns how many were repeats. */
int64_t ledger_add(Observer *observer, const TraceRecords *records, int group_partition);

void lag_init(Observer *observer);
void lag_event(Observer *observer, const TraceEvent *event);
void lag_sample(Observer *observer, SeriesPoint *point);
void lag_finish(Observer *observer);

void series_note_counts(Observer *observer, Micros now); /* before each event */
void series_add_point(Observer *observer, SeriesPoint point);

void mishaps_event(Observer *observer, const TraceEvent *event); /* after causes_event */

/* The fault of that group or of the cluster that covers most of the minute after `from`. One that had struck
 * by then goes before any that came later. */
Mishap mishaps_find_cause(const Observer *observer, int group, Micros from);

void spells_init(Observer *observer);
void spells_event(Observer *observer, const TraceEvent *event); /* after operations_event */

/* Since when the group has had a running process; NEVER if it has none. */
Micros spells_group_up_since(const Observer *observer, int group);

/* The group partition of that number has lost its last running holder, or has got its first. */
void spells_note_holder(Observer *observer, int number, bool has_holder, Micros now);

/* A record was first finished at `end`. */
void spells_note_record(Observer *observer, int number, Micros arrival, Micros end);

/* `oldest` is the arrival of the group partition's oldest record that still waits, or NEVER; `count` records
 * wait. */
void spells_close_group_partition(Observer *observer, int number, Micros oldest, int64_t count);
void spells_finish(Observer *observer);

/* Sets the verdict of a result that is otherwise complete. */
void verdict_judge(const Scenario *scenario, RunResult *result);

void ownership_init(Observer *observer);
void ownership_event(Observer *observer, const TraceEvent *event);
void ownership_count_until(Observer *observer, Micros now);
void ownership_finish(Observer *observer);

void shares_event(Observer *observer, const TraceEvent *event);
bool shares_is_doubled(const Observer *observer, int group, int group_partition);
int shares_end_warmup(Observer *observer); /* returns how many partitions still have two owners */
void shares_finish(Observer *observer);

void states_event(Observer *observer, const TraceEvent *event); /* after ownership_event and causes_event */
void states_finish(Observer *observer);

void recovery_init(Observer *observer);
void recovery_event(Observer *observer, const TraceEvent *event); /* before ownership_event */
void recovery_finish(Observer *observer);

void causes_event(Observer *observer, const TraceEvent *event);
void causes_finish(Observer *observer);
Incident causes_incident_of(const Observer *observer, const TraceEvent *event);

/* What kept the consumer from acting between `from` and `now`, if anything did. */
Incident causes_find_incident(const Observer *observer, int consumer, Micros from, Micros now);

void operations_init(Observer *observer);
void operations_event(Observer *observer, const TraceEvent *event);
void operations_count_until(Observer *observer, Micros now);
void operations_finish(Observer *observer);

/* The operation that set the episode off, or NO_OPERATION. `previous` is its group's, or NULL. */
int operations_find_cause(const Observer *observer, const Episode *episode, const Episode *previous);

void episodes_event(Observer *observer, const TraceEvent *event);
int episodes_end_warmup(Observer *observer); /* returns how many are still down after a fatal error */
void episodes_finish(Observer *observer);

/* The group's latest episode, or NULL. */
Episode *episodes_latest(const Observer *observer, int group);
