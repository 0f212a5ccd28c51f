/* What the observers made of one run. */
#pragma once

#include "observe/judge/verdict.h"
#include "observe/timeline.h"
#include "scenario/scenario.h"
#include "trace/trace.h"

/* Operations are numbered from 1. */
enum { NO_OPERATION = 0 };

/* Something that kept a consumer from its duties. */
typedef struct Incident {
    bool known;
    TraceKind kind;
    TraceCause cause;
    KafkaError error;
    Release client;
    Micros at;
    Micros length; /* as far as it is known */
    int64_t records;
    double factor;        /* of a slowdown */
    double idle_before_s; /* its group's idle partition-seconds up to then */
    int operation;        /* the one that was bringing or removing its pod */
} Incident;

static inline bool incident_ends_process(const Incident *incident)
{
    return incident->known && (incident->kind == TRACE_CRASHED || incident->kind == TRACE_STOPPING ||
                               incident->kind == TRACE_FATAL);
}

/* How a member came to be out of its group. */
typedef struct Departure {
    TraceCause cause; /* CAUSE_NONE if it has not */
    bool poll_timeout;
    Micros at;
    Micros timeout;
    Incident root;
} Departure;

/* A fault, and whom it befell. */
typedef struct Mishap {
    Incident incident;
    int group;    /* TRACE_NOBODY for a broker's */
    int consumer; /* the first of them, or TRACE_NOBODY */
    int consumers;
    int broker;
} Mishap;

/* Whether it keeps running consumers from their brokers. */
static inline bool mishap_cuts_off(const Mishap *mishap)
{
    const TraceKind kind = mishap->incident.kind;
    return kind == TRACE_NETWORK_CUT || kind == TRACE_BROKER_CRASHED || kind == TRACE_BROKER_STOPPED;
}

/* Under default settings, a group replaces a crashed member in less than this. */
#define LONG_SPELL MINUTE

/* A group that has no running process at all is out much sooner than one that is replacing a member. */
#define LEAST_BLACKOUT (10 * SECOND)

/* A stretch of a run in which some partitions were in one kind of trouble. */
typedef struct Spell {
    bool known;
    Micros from;
    Micros until;
    Micros worst; /* the longest that one partition had no consumer, or that one record took */
    int group_partitions;
    Mishap cause; /* the fault that it followed, if its incident is known */
} Spell;

static inline bool spells_overlap(const Spell *a, const Spell *b)
{
    return a->known && b->known && a->from <= b->until && b->from <= a->until;
}

typedef struct Spells {
    int count;
    Spell worst;
} Spells;

/* The longest that a record has waited when the run ends, in each of several plights; 0 where none is in it.
 */
typedef struct Waiting {
    Micros in_backlog;  /* in a partition whose queue is longer than is usual for it */
    Micros in_blackout; /* since its group lost its last process */
    Micros unheld;      /* since its partition lost its last running holder */
    Mishap unheld_cause;
    Micros misowned; /* the longest that a partition has lacked a single holder, while that mattered */
    Micros usual;    /* the longest wait that is usual for any partition */
} Waiting;

/* A partition that one generation gave to two members. */
typedef struct Doubling {
    bool known;
    Micros at;
    int partition;
    int owners[2];
    Assignor assignor;
    bool leader_compares_claims;
} Doubling;

typedef enum EpisodeKind {
    EPISODE_REBALANCE, /* unfinished while `joined_at` is NEVER */
    EPISODE_EMPTIED,   /* a join phase that ended with nobody */
    EPISODE_STATIC_RETURN,
    EPISODE_FAILOVER,
    EPISODE_FATAL,
} EpisodeKind;

/* One thing that happened to a group, with its cause and its cost. */
typedef struct Episode {
    EpisodeKind kind;
    int group;
    int consumer; /* who set it off */
    TraceCause cause;
    JoinReason reason;
    Departure departure; /* of that consumer */
    bool restarted;      /* it is not the consumer's first process */
    KafkaError error;
    Release client; /* that failed with it */
    int broker;
    int new_broker;
    Micros began;
    Micros joined_at;
    Micros ended;       /* NEVER if the next one began first, or the run ended */
    Micros rebalancing; /* for how long, ended or not */
    int operation;      /* the one that set it off */
    int generation;
    int members;
    Assignor assignor;
    int leader;
    TraceCause end_cause;
    int awaited;          /* the member that the join phase last waited for */
    Incident awaited_for; /* what held it up; for a failover, what befell the broker */
    int moved;
    int doubled;       /* partitions given to two members */
    Doubling doubling; /* the first of them */
    double idle_s;
    double repeats; /* other than by a second owner */
} Episode;

/* A deploy or a change of size, with the sums of the episodes that it set off. */
typedef struct Operation {
    bool is_deploy;
    int entry;
    Micros began;
    Micros rolled_out; /* NEVER if the next deploy or the end of the run came first */
    Micros settled;    /* the end of its last episode */
    int from;          /* pods */
    int to;
    int64_t lag; /* that the autoscaler acted on; negative for an event */
    int killed;
    int episodes;
    int rebalances;
    Micros rebalancing; /* after the warm-up */
    Episode longest;    /* of those that an incident held up */
    int moved;
    double idle_s;
    double repeats;
} Operation;

/* The least and the most that a count was over some time. */
typedef struct CountRange {
    int64_t least;
    int64_t most;
} CountRange;

static inline void count_range_include(CountRange *range, int64_t value)
{
    *range = (CountRange){MIN(range->least, value), MAX(range->most, value)};
}

/* What the counts were at any time in one step of the series, both of its ends included. */
typedef struct SeriesStep {
    CountRange lag;
    CountRange unprocessed;
    CountRange unowned;
    CountRange overlapping;
    CountRange pods;
} SeriesStep;

typedef struct SeriesPoint {
    Micros at;
    SeriesStep step; /* the one that ends at this point */
    int64_t produced;
    int64_t processed;
    int64_t unprocessed;
    int64_t lag;
    int unowned;
    int overlapping;
    int pods;
} SeriesPoint;

/* librdkafka's part of the errors, for which it has other names and other remedies. */
typedef struct RdkafkaLog {
    int64_t poll_timeouts;
    int64_t errors[ERROR_COUNT];
    int64_t commit_failures[ERROR_COUNT];
} RdkafkaLog;

/* The autoscaler keeps another size than the lag asks for. */
typedef struct Hold {
    TraceCause cause; /* CAUSE_NONE if it does not */
    Micros since;
    int64_t lag;
    double wish;    /* the pods that the lag alone asks for */
    int partitions; /* that cap them */
} Hold;

/* What an entry's consumers did, however long the run. */
typedef struct EntryResult {
    int64_t fullest_batch; /* the most records that one poll gave, after the warm-up */
    int turns;             /* how often the autoscaler grew it after a shrinking, after the warm-up */
    int pods;              /* at the end */
    Hold hold;             /* at the end */
} EntryResult;

/* How a group stands when the run ends. */
typedef struct GroupResult {
    bool is_stable; /* no rebalance is under way, and each partition has one running holder */
    Assignor assignor;
} GroupResult;

/* Harm that was done and over in the warm-up, and so is in no metric. */
typedef struct WarmupHarm {
    int64_t expulsions;
    int64_t duplicates;
    int64_t fatal_errors;
    int64_t double_assigned;
} WarmupHarm;

enum { MOST_EPISODES = 10000 };

typedef struct RunResult {
    uint64_t seed;
    bool exact;
    uint64_t fingerprint;
    Verdict verdict;
    double metrics[METRIC_COUNT]; /* NaN where there is no value */
    double judged[METRIC_COUNT];  /* for --slo: latencies also count records that still wait */
    int64_t skipped_records;
    Micros unplayed_latency; /* the worst that is estimated for the records that were skipped */
    int64_t unplayed_lag;    /* the greatest that is estimated for polls that were skipped */

    int64_t processed_after_warmup; /* whenever the records arrived */
    int64_t unprocessed_of_warmup;  /* the part of `unprocessed` that arrived in the warm-up */
    int64_t passed_over;            /* the part of `lost` that is due to auto.offset.reset=latest */
    int64_t passed_over_at_start;   /* the part of that which was written before the group's first read */

    Spells outages;     /* in which records waited for LONG_SPELL in a partition without a running consumer */
    Spells delays;      /* in which a record took LONG_SPELL, and that ended */
    Spell last_delay;   /* one that had not ended when the run did */
    Mishap busy_at_end; /* the consumer that has been away from poll for longest */
    Waiting waiting;
    WarmupHarm warmup_harm;
    EntryResult *entries;
    GroupResult *groups;
    int *final_groups; /* by consumer */

    int doubled_at_end;  /* partitions that the last generation gave to two members */
    Doubling doubling;   /* the first that was not mended in the warm-up */
    int64_t expulsions;  /* members that lost their place, for whatever timeout or limit */
    Episode first_fatal; /* if the metric has any */
    int unowned_at_end;
    Micros stalled_at_end; /* the longest that a partition with lag has gone without a commit */
    GArray *episodes;      /* from the end of the warm-up; the first MOST_EPISODES */
    int64_t episodes_omitted;
    GArray *operations;          /* from time 0: every deploy, and scalings among the first MOST_EPISODES */
    Micros told_until;           /* from then on, episodes or scalings were left out; NEVER if none was */
    int64_t errors[ERROR_COUNT]; /* that clients recovered from */
    int64_t commit_failures[ERROR_COUNT]; /* by exception */
    RdkafkaLog rdkafka_log;
    GPtrArray *final_assignment; /* a PartitionList for each consumer; NULL unless it runs */
    GArray *series;
    Timeline *timeline; /* NULL unless asked for */
    GPtrArray *warnings;
} RunResult;

void run_result_free(RunResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, run_result_free)

/* One that counts in the `rebalances` metric. */
static inline bool episode_is_rebalance(const Episode *episode)
{
    return episode->kind == EPISODE_REBALANCE && episode->joined_at != NEVER;
}

/* Whether any of it lies after the warm-up. */
static inline bool operation_counts(const Scenario *scenario, const Operation *operation)
{
    return operation->began >= scenario->warmup || operation->episodes > 0;
}

/* NEVER for a deploy that was not rolled out. */
static inline Micros operation_end(const Operation *operation)
{
    return MAX(operation->rolled_out, operation->settled);
}
