/* The events that say what happened to a group. The model reports them as it plays, and a saved trace gives
 * them back. Metrics, story, pictures and guarantees all derive from this one stream.
 *
 * Events come in order of time. Groups, consumers, entries, topics, partitions and dependencies are numbers,
 * which a Lineup names. A fingerprint hashes the numbers of kinds and causes, so new ones are added at the
 * end. */
#pragma once

#include "engine/micros.h"
#include "kafka/assignor.h"
#include "kafka/framework_release.h"
#include "kafka/partitions.h"
#include "kafka/protocol.h"
#include "records/offset_set.h"

/* Beside each kind are the fields that it fills. Every event also has `at`, `group` and `consumer`, and one
 * that a consumer reports has its `release`. */
typedef enum TraceKind {
    /* What happens to a consumer. */
    TRACE_STARTED,
    TRACE_PAUSED, /* length; cause, for a pause that recurs */
    TRACE_RESUMED,
    TRACE_STALLED,      /* length */
    TRACE_SLOWED,       /* length, factor */
    TRACE_NETWORK_CUT,  /* length */
    TRACE_NETWORK_SLOW, /* length, latency */
    TRACE_CRASHED,      /* cause, if its pod was being deleted or its node was lost */
    TRACE_STOPPING,
    TRACE_CLOSED,
    TRACE_FATAL, /* error; framework, whose container then stops while the process stays up */
    TRACE_BUSY,  /* cause, records, since: it has been away from poll for longer than a heartbeat interval */
    TRACE_BUSY_ENDED, /* length */

    /* What its client does. */
    TRACE_JOINING,       /* reason; length, for which only its fetches kept it from joining */
    TRACE_ASSIGNED,      /* partitions */
    TRACE_REVOKED,       /* partitions */
    TRACE_LOST,          /* partitions */
    TRACE_POLL_TIMEOUT,  /* timeout */
    TRACE_CLIENT_ERROR,  /* api, error, repeats: the client recovers from it */
    TRACE_COMMIT_FAILED, /* error, repeats */
    TRACE_OFFSET_RESET,  /* offsets */

    /* What the coordinator does. */
    TRACE_REBALANCE_BEGAN, /* cause, reason; `consumer` set it off */
    TRACE_MEMBER_REMOVED,  /* cause, timeout */
    TRACE_MEMBER_REPLACED, /* a static member's new process takes its place */
    TRACE_GENERATION,      /* generation, members, assignor, leader, cause; `consumer` was last waited for */
    TRACE_SHARE,           /* generation, partitions: one member's assignment, just before TRACE_STABLE */
    TRACE_STABLE,          /* generation */
    TRACE_COMMITTED,       /* offsets, since; cause and spacing, if it stands for many commits */
    TRACE_GROUP_UNLOADED,  /* broker */
    TRACE_GROUP_LOADED,    /* broker, generation, members */

    /* What happens to the cluster. */
    TRACE_BROKER_CRASHED, /* broker */
    TRACE_BROKER_STOPPED, /* broker */
    TRACE_BROKER_STARTED, /* broker */
    TRACE_LEADERS_MOVED,
    TRACE_PARTITIONS_ADDED, /* topic, topic_size */
    TRACE_EVENT_SKIPPED,    /* event_number, cause, broker */

    /* What Kubernetes does. */
    TRACE_DEPLOY_BEGAN, /* entry, pods, lacks_probe */
    TRACE_DEPLOY_ENDED, /* entry */
    TRACE_SCALED,       /* entry, pods, lag */
    TRACE_POD_CREATED,  /* cause; there is one event for each consumer of the pod */
    TRACE_POD_DELETED,  /* cause; there is one event for each consumer of the pod */
    /* The autoscaler keeps another size than the lag asks for, or with CAUSE_NONE has ceased to. This is
     * reported when the cause or the size changes: entry, cause, pods, lag, wanted_pods, partition_cap. */
    TRACE_AUTOSCALER_HELD,

    /* Messages, which only a sink that wants them gets. */
    TRACE_REQUEST, /* api, broker, generation */
    TRACE_REPLY,   /* api, broker, error, generation; records, for a fetch */

    /* The ends of faults that began with a `length` of NEVER. TRACE_RESUMED ends such a pause. */
    TRACE_NETWORK_RESTORED,
    TRACE_SPEED_RESTORED,

    /* Records that fail. Each of the last two has one item in `offsets`, which is the first of its records.
     */
    TRACE_FAILING,        /* length: every attempt that ends in that time fails */
    TRACE_ATTEMPT_FAILED, /* cause, error, offsets, records, attempt; length, of the back-off that follows */
    TRACE_GIVEN_UP,       /* cause, offsets, records, attempt */

    /* What a shared dependency does. */
    TRACE_DEPENDENCY_FAILING, /* dependency, length */
    TRACE_DEPENDENCY_SLOWED,  /* dependency, length, factor */
    /* A consumer's latest calls, of which the last has just been made, take `length` longer in all than an
       idle and healthy dependency would: dependency, length, since, records. */
    TRACE_DEPENDENCY_DELAYED,

    TRACE_TOPIC_CREATED, /* topic, topic_size */

    /* A stop or a revocation ends a back-off early: cause, of the failure; length, that is left out. */
    TRACE_BACKOFF_CUT,

    /* Machines go away, leaders are elected, a scaling changes nothing, or a deploy halts or turns back:
       cause, entry (or TRACE_NOBODY), pods, brokers; length, of the outage, the notice or the halt; timeout,
       until lost pods are evicted. Other events report what follows. */
    TRACE_DISRUPTION,
    TRACE_KIND_COUNT,
} TraceKind;

typedef enum TraceCause {
    CAUSE_NONE,
    /* of a rebalance or a removal */
    CAUSE_JOINED,
    CAUSE_REJOINED,
    CAUSE_REPLACED,
    CAUSE_LEFT,
    CAUSE_SESSION_EXPIRED,
    CAUSE_JOIN_TIMED_OUT,
    CAUSE_FIRST_JOIN_TIMED_OUT,
    CAUSE_SYNC_TIMED_OUT,
    CAUSE_REVOKE_TIMED_OUT,
    CAUSE_TOPIC_GREW,
    CAUSE_GROUP_FULL,
    CAUSE_WRITE_FAILED,
    /* of the end of a join phase, besides those above */
    CAUSE_INITIAL_DELAY,
    CAUSE_PENDING_EXPIRED,
    /* of a pause, or of time away from poll */
    CAUSE_GC,
    CAUSE_BATCH,
    CAUSE_SLOW_RECORD,
    CAUSE_CALLBACK,
    /* of a skipped event */
    CAUSE_RUNNING,
    CAUSE_NOT_RUNNING,
    CAUSE_FAST_FORWARD,
    /* of a pod's coming and going */
    CAUSE_DEPLOY,
    CAUSE_SCALING,
    CAUSE_KILLED,
    CAUSE_NO_POD, /* of a skipped event */
    /* of the autoscaler's keeping a size */
    CAUSE_AT_MAX,
    CAUSE_AT_MIN,
    CAUSE_PARTITION_CAP,      /* KEDA reports no more lag than a pod for each partition stands for */
    CAUSE_NEAR_PARTITION_CAP, /* the size differs from that cap, but by no more than the tolerance */
    CAUSE_TOLERANCE,
    CAUSE_EVEN_DISTRIBUTION, /* KEDA asks only for sizes that divide the partitions */
    CAUSE_SCALE_UP_WINDOW,
    CAUSE_SCALE_DOWN_WINDOW,
    CAUSE_SCALING_POLICY, /* it may change only so fast, or not at all in that direction */
    CAUSE_NOT_ACTIVATED,  /* there are no pods, and the lag is not above the activation threshold */
    CAUSE_LAG_UNKNOWN,    /* the group has no coordinator to ask */
    /* of time away from poll, besides those above; the event then has the `length` of that wait */
    CAUSE_BACKOFF,
    CAUSE_FLUSH,
    CAUSE_IDLE,
    /* of a failed attempt */
    CAUSE_FAIL_EVENT,
    CAUSE_CHANCE,
    CAUSE_POISON,
    CAUSE_DEPENDENCY_FAILED,
    CAUSE_DEPENDENCY_TIMEOUT,
    CAUSE_COMMIT_FAILED,
    /* of a rebalance, besides those above */
    CAUSE_PATTERN_MATCHED, /* the coordinator has matched a pattern to more topics */
    /* of a disruption; the first three also of a pod's coming and going, and the first two of a crash */
    CAUSE_NODE_LOST,
    CAUSE_ZONE_LOST,
    CAUSE_SPOT_NOTICE,
    CAUSE_BROKER_ROLL,
    CAUSE_CANARY,
    CAUSE_ROLLBACK,
    CAUSE_ELECTION, /* of a disruption: preferred leaders are elected on request */
    CAUSE_COUNT,
} TraceCause;

enum { TRACE_NOBODY = -1 };

/* The model knows all of these, but logs may not. */
enum { TRACE_SOMEBODY = -2 }; /* only a leader may be this */
#define TRACE_UNKNOWN_REASON JOIN_REASON_COUNT
#define TRACE_UNKNOWN_ASSIGNOR ((Assignor)(ASSIGNOR_UNIFORM + 1))

/* Its pointers are valid only during the call that delivers it. */
typedef struct TraceEvent {
    TraceKind kind;
    Micros at;
    int group;    /* or TRACE_NOBODY */
    int consumer; /* or TRACE_NOBODY */
    TraceCause cause;
    JoinReason reason;
    Api api;
    KafkaError error;
    Assignor assignor;
    FrameworkKind framework;
    Release release; /* all zeros if it is not known */
    int generation;
    int members;
    int leader; /* TRACE_NOBODY where the coordinator assigns */
    int broker;
    int topic;
    int topic_size;   /* in partitions, once they are added */
    int event_number; /* its place in the scenario's file; negative for the start of an entry */
    int dependency;
    int entry;
    int pods;
    int brokers;
    int partition_cap;  /* the partitions that KEDA allows a pod each for */
    bool lacks_probe;   /* a new pod counts as ready before it has subscribed */
    int64_t records;    /* negative if their number is not known */
    int64_t repeats;    /* further events of the same kind that this one stands for */
    int64_t attempt;    /* from 1, as the consumer counts them */
    int64_t lag;        /* that the autoscaler saw; negative if it saw none, or did not make the change */
    Micros length;      /* NEVER if it is not known yet: the fault then lasts until an event ends it */
    Micros timeout;     /* that ran out; NEVER if it is not known */
    Micros latency;     /* one way */
    Micros since;       /* when the consumer left poll, or when the commit was stored */
    Micros spacing;     /* between the commits that the event stands for */
    double factor;      /* by which each record takes longer; 0 if it is not known */
    double wanted_pods; /* that the lag alone asks for */
    const PartitionList *partitions;
    int offset_count;
    const PartitionOffset *offsets;
} TraceEvent;

typedef enum RecordsKind {
    RECORDS_EACH,    /* `ends` has the time at which each was finished */
    RECORDS_SUMMED,  /* their work was drawn as one sum, so they finish evenly from `first_end` to `last_end`
                      */
    RECORDS_SKIPPED, /* finished by `last_end` in a fast-forward, with the latencies of their sample */
    RECORDS_PENDING, /* not finished when the run ended, but in a running consumer's hands */
} RecordsKind;

enum { NO_SAMPLE = -1 };

/* The end of processing for a run of one partition's records. Only the model can report this, and it may do
 * so a little after the fact. */
typedef struct TraceRecords {
    RecordsKind kind;
    int group;
    int consumer;
    int partition;
    OffsetRange range;
    const Micros *ends;
    Micros first_end;
    Micros last_end;
    int sample;            /* the sample that they belong to, or that stands for them; or NO_SAMPLE */
    bool follows_pause;    /* that sample is of the time from a GC pause until the consumer has caught up */
    int64_t batch_records; /* of the poll that gave them; 0 where that is not known */
    /* The time spent on them, with their batch's cost and their failed attempts, and divided by the workers
     * of a pool. It is 0 for those that were skipped. */
    double work_us;
    int handlers; /* that the consumer's library calls side by side; 0 or 1 for any other consumer */
} TraceRecords;

/* When that record was finished. The records are timed each, or summed. */
static inline Micros trace_records_end(const TraceRecords *records, int64_t offset)
{
    const int64_t place = offset - records->range.first;
    const int64_t gaps = records->range.end - records->range.first - 1;
    if (records->kind == RECORDS_EACH)
        return records->ends[place];
    return records->first_end + (Micros)((double)(records->last_end - records->first_end) *
                                         (gaps > 0 ? (double)place / (double)gaps : 0));
}

/* Where the model reports to. */
typedef struct TraceSink {
    void (*event)(void *context, const TraceEvent *event);
    void (*records)(void *context, const TraceRecords *records);
    void *context;
    bool wants_messages;
} TraceSink;

static inline bool trace_is_message(const TraceEvent *event)
{
    return event->kind == TRACE_REQUEST || event->kind == TRACE_REPLY;
}

/* Whether it moves a committed offset or a position, which only the accounts of records follow. */
static inline bool trace_is_about_offsets(const TraceEvent *event)
{
    return event->kind == TRACE_COMMITTED || event->kind == TRACE_OFFSET_RESET;
}

/* The words that stand for them in a saved trace. */
const char *trace_kind_name(TraceKind kind);
const char *trace_cause_name(TraceCause cause);

/* Folds an event into a running fingerprint. Messages are left out, as not every run reports them, and so are
 * disruptions, which only announce other events. */
uint64_t trace_fingerprint_event(uint64_t fingerprint, const TraceEvent *event);
uint64_t trace_fingerprint_records(uint64_t fingerprint, const TraceRecords *records);
