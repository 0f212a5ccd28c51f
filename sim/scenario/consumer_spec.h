/* How a consumer process behaves. */
#pragma once

#include "kafka/family.h"
#include "kafka/framework_release.h"
#include "kafka/partitions.h"
#include "kafka/subscription.h"
#include "records/work.h"

typedef struct Loop Loop; /* model/app/loop.h */

typedef enum CommitMode { COMMIT_AUTO, COMMIT_SYNC, COMMIT_ASYNC, COMMIT_RECORD } CommitMode;

/* What sets an automatic commit off. With the last two, the settings' `auto_commit` is false, as that is
 * about the clock. */
typedef enum AutoCommitTime {
    AUTO_COMMIT_BY_CLOCK,
    AUTO_COMMIT_AFTER_FETCH, /* a handler has finished what was fetched of its partition */
    AUTO_COMMIT_BEFORE_WORK, /* a poll has records to return */
} AutoCommitTime;

enum { HANDLER_FOR_EACH_PARTITION = INT32_MAX };

typedef struct GcSpec {
    Distribution every; /* running time from the end of one pause to the start of the next */
    Distribution pause;
} GcSpec;

#define ATTEMPTS_UNLIMITED INT64_MAX

/* What the application does with a record that fails. */
typedef struct RetrySpec {
    int64_t attempts; /* the first is among them; may be ATTEMPTS_UNLIMITED */
    Micros backoff;   /* after the first failure */
    double multiplier;
    Micros max_backoff; /* may be NEVER */
    bool pauses;        /* it waits with its partitions paused and polls on, instead of sleeping */
    bool is_inline;     /* under a framework it retries inside the listener's call, as the plain loop does */
    bool stops;         /* the last failure is fatal, and the record is not given up */
    bool
        rethrows; /* an inline retry's last failure reaches the container, which skips the record and seeks */
} RetrySpec;

/* The wait after that many failed attempts at a record, from 1. */
Micros retry_backoff(const RetrySpec *retry, int64_t failed_attempts);

/* Something outside Kafka that consumers call once for each attempt at a record. */
typedef struct DependencySpec {
    const char *name;
    int number;      /* its place among the scenario's */
    int concurrency; /* the calls that it serves at once */
    Distribution takes;
    Micros timeout; /* a call that has waited this long for a place fails; may be NEVER */
} DependencySpec;

/* A consumer entry as it is written, or with an event's `set` merged over it. */
typedef struct ConsumerSpec {
    Release release;
    ClientBehaviour behaviour;
    ClientSettings settings; /* its texts still hold {name} and {pod} */
    const Loop *loop;
    FrameworkSpec framework;
    TopicSet topics;             /* with a pattern, all that it ever matches */
    const TopicPattern *pattern; /* may be NULL */
    CommitMode commit;
    AutoCommitTime auto_commit_time;
    int handlers; /* that its library calls at once, each for one partition; with none the application polls
                   */
    bool handler_blocks;     /* the event loop, so that the client does nothing while a record is in work */
    bool rebalance_callback; /* without one, the client does not wait for a poll to move partitions */
    bool leaves_on_close;    /* if it does not, its place is held until its session ends */
    /* Where the topics differ, `work` has only the mean and the variance of them all, and is for estimates.
     */
    WorkModel work;
    const WorkModel *const *work_by_topic; /* NULL unless they differ */
    double failure_share;                  /* the chance that any one attempt fails */
    RetrySpec retry;
    const DependencySpec *dependency; /* may be NULL */
    Distribution batch_cost;
    Distribution on_assigned;
    Distribution on_revoked;
    int gc_count;
    GcSpec *gc;
    int workers; /* with none, the polling thread does the work */
    int64_t worker_queue;
    Micros restart_after; /* from a fatal client error to the next start; NEVER if it stays down */
    /* The first entry's spec that polls alike, which may be this one (application/likeness.h). */
    const struct ConsumerSpec *first_alike;
} ConsumerSpec;

/* How long the records of one of its topics take. */
static inline const WorkModel *spec_work(const ConsumerSpec *spec, int topic)
{
    return spec->work_by_topic != NULL ? spec->work_by_topic[topic] : &spec->work;
}

/* The first loop of the one list that takes this consumer. There always is one. The model defines this. */
const Loop *loop_for(const ConsumerSpec *spec);
