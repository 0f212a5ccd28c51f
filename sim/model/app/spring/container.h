/* The inside of Spring's loop.
 *
 * A pass commits what is due, idles, polls, and calls the listener (spring.c). The listener takes one record
 * at a time (record_listener.c) or the whole batch (batch_listener.c), and each kind has its own way with a
 * failure. The container never commits positions: it commits what has been acknowledged (acks.c).
 *
 * Where the real thread would block, a function here takes the move that follows. Bare names in parentheses
 * are methods of KafkaMessageListenerContainer. */
#pragma once

#include "kafka/spring_behaviour.h"
#include "model/app/batch_work.h"
#include "model/app/held_batch.h"

typedef struct Container Container;

/* `error` is what the commit threw at the container, or ERROR_NONE. */
typedef void (*AfterCommit)(Container *container, KafkaError error);

/* Each array is of PartitionOffset, sorted by partition. */
typedef struct Acks {
    GArray *pending;
    GArray *sent;
    GArray *kept; /* a rebalance turned their commit away (commitsDuringRebalance) */
    CommitPhase phase;
    bool starts_new_phase; /* the commit under way does, unless it throws */
    Micros commit_began;
    int64_t surplus; /* how far a sum of polls has gone beyond the last multiple of ack-count */
    AfterCommit then;
} Acks;

/* A batch listener's batch, from its first failure until it has succeeded or is given up. */
typedef struct BatchRetry {
    Batch held;
    int64_t failures;
    TimerFunction after_poll; /* set exactly while the error handler is in a poll of its own */
} BatchRetry;

struct Container {
    BatchWork work; /* first, as batch_work.h asks */
    App *app;
    const SpringSpec *spec;
    SpringBehaviour behaviour;
    CommitPolicy commits;
    const Batch *polled; /* NULL after an empty poll */
    Micros last_poll;
    Acks acks;
    FailedAttempt failure; /* the one that the error handler is seeing to */
    Micros backoff_ends;   /* of that failure */
    FailureCounts listener_failures;
    FailureCounts commit_failures;
    BatchRetry retry;
    Timer resume; /* set exactly while the container is paused for a back-off */
    Micros sleep_began;
    Micros sleep_step; /* 0 unless it is in a sleep that a stop cuts short */
    TimerFunction after_sleep;
    bool is_fatal; /* it closes without committing or unsubscribing first */
};

/* spring.c */

/* The top of the loop. */
void container_go_on(void *loop);

/* Stops all the listener's threads for good. */
void container_fail(Container *container, KafkaError error);

/* How the error handler retries. Behind a listener that retries by itself, it is Spring's default one or,
 * where that listener rethrows, one that skips at once, as Spring Cloud Stream sets it up. */
const RetrySpec *container_handler_retry(const Container *container);

/* The length of each step of a sleep that is to last so long (ListenerUtils.conditionalSleep). */
Micros container_sleep_step(const Container *container, Micros length);

/* Sleeps in whole steps, until the time has passed or the container is stopped. */
void container_sleep(Container *container, TraceCause cause, Micros length, TimerFunction then);

/* Pauses all the listener's threads, unless they are paused already (ContainerPausingBackOffHandler). */
void container_pause_all(const Container *container, Micros length);

/* acks.c */

/* When a container with these settings commits. */
CommitPolicy acks_policy(const ConsumerSpec *spec);

void acks_init(Acks *acks, Micros now);
void acks_clear(Acks *acks);

/* Acknowledges a partition up to an offset. That adds `count` to what the ack mode COUNT goes by. */
void acks_add(Container *container, PartitionOffset next, int64_t count);

/* Commits the acknowledgements if the ack mode says that it is time (processCommits). */
void acks_commit_if_due(Container *container, AfterCommit then);
void acks_commit(Container *container, AfterCommit then);

/* Tries the kept commits again, for the partitions that the consumer still has (checkRebalanceCommits). */
void acks_commit_kept(Container *container, AfterCommit then);

/* Has the rebalance callback commit all that is acknowledged. */
void acks_commit_in_callback(Container *container);

/* These three are the Loop's and the LoopFastForward's members of the same names. */
void acks_committed(void *loop, KafkaError error);
CommitPhase acks_commit_phase(const void *loop);
void acks_skip_was_refused(void *loop);
void acks_skip_ended(void *loop, CommitPhase phase);

/* record_listener.c */

BatchListener record_listener(const Container *container);

/* Has the listener return after the record in hand. */
void record_listener_stop(Container *container);

/* batch_listener.c */

BatchListener batch_listener(const Container *container);

/* Forgets the batch that is being retried, if there is one. */
void batch_listener_end_retry(Container *container);
