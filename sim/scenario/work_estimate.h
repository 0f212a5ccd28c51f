/* The one estimate of a consumer's work: the time for a record, the size and time of a batch, and its load.
 *
 * These are means, worked out from the settings alone. They size drills, give searches their first guess and
 * explain results. The model never uses them: it draws the time of each record (records/work.h). None of them
 * counts the time for polls, fetches and commits, which only a run shows.
 *
 * There are two sizes of a batch, on purpose. max.poll.records is what the user allows, and advice about that
 * setting speaks of it. estimate_full_batch is what a poll really returns, which the fetch limits may make
 * smaller. */
#pragma once

#include "scenario/scenario.h"

/* The threads that process one consumer's records: its workers, or else the one that polls. */
int estimate_working_threads(const ConsumerSpec *spec);

/* The partitions, of so many that a consumer holds, that its library processes side by side; at least 1. The
 * estimates below are for one such handler. */
int estimate_handlers(const ConsumerSpec *spec, double partitions);

/* The rate that the busiest of those handlers gets, when the consumer gets `rate` and its busiest partition
 * `hottest`. For any other consumer it is `rate`. */
double estimate_handler_rate(const ConsumerSpec *spec, double rate, double hottest);

/* The consumer's own time for one attempt at a record, slow records included. */
double estimate_processing_us(const ConsumerSpec *spec);

/* The time for one attempt, with its call of a dependency that has no queue. */
double estimate_attempt_us(const ConsumerSpec *spec);

/* The attempts that a record takes, by its "failure_share". Events and poison records are not counted. */
double estimate_attempts(const ConsumerSpec *spec);

/* What a record costs the thread that processes it: all those attempts, and the back-offs between them. */
double estimate_record_work_us(const ConsumerSpec *spec);

/* What a record costs the consumer, whose workers share the records out. */
double estimate_record_time_us(const ConsumerSpec *spec);

/* How many times the consumer's mean a record of that topic costs, and one of its slowest topic. Both are 1
 * unless `processing` differs by topic. */
double estimate_topic_factor(const ConsumerSpec *spec, int topic);
double estimate_slowest_factor(const ConsumerSpec *spec);

/* The time to work through one batch of that many records of its slowest topic, with its batch_cost. */
double estimate_batch_us(const ConsumerSpec *spec, double records);

/* The records that a poll returns behind a backlog; at least 1. */
int64_t estimate_full_batch(const Scenario *scenario, const ConsumerSpec *spec);

/* The time for that batch while all consumers are behind, and so may queue for a dependency. */
double estimate_full_batch_us(const Scenario *scenario, const ConsumerSpec *spec);

/* The share of its time that a consumer needs to process `rate` records a second. It is over capacity
 * above 1.
 */
double estimate_load(const ConsumerSpec *spec, double rate);

/* The share of its dependency's capacity that `rate` records a second need; 0 if it has no dependency. */
double estimate_dependency_load(const ConsumerSpec *spec, double rate);

/* How many threads the traffic of an entry's topics would keep busy. */
typedef struct BusyThreads {
    double mean;
    double peak;    /* with each topic at its highest rate */
    double hottest; /* by one partition of a topic with weights, at that rate; 0 if no topic has weights */
    bool varies;    /* some topic's rate is a curve */
} BusyThreads;

BusyThreads estimate_busy_threads(const Scenario *scenario, const EntrySpec *entry);
