/* When a short cut is safe for a consumer, as pure functions of its work, so that the model and the estimate
 * of a run's cost agree. The load and the usual wait only decide what is played; no latency is computed from
 * them. */
#pragma once

#include "model/commit_policy.h"
#include "scenario/scenario.h"

/* How a loop gets through its records, as far as these estimates need to know. */
typedef struct LoopShape {
    int threads;              /* that process records side by side; at least 1 */
    bool polls_while_working; /* those are other threads than the one that polls */
    bool is_by_partition;     /* each partition is in the hands of one of them at a time */
    int64_t queue_records;    /* that may wait for such a thread before fetching is paused */
    Micros poll_timeout;      /* the longest that it passes to poll; 0 stands for POLL_TIMEOUT */
    CommitPolicy commits;
    bool is_always_played; /* with these settings it does more than the rest of this says */
} LoopShape;

/* What one consumer has to do. */
typedef struct Duty {
    const Scenario *scenario;
    const ConsumerSpec *spec;
    LoopShape shape;
    double rate; /* records a second */
    double partitions;
    double busiest_rate;  /* of one partition */
    double fetches;       /* a second, if each were as full as it may be */
    int64_t record_bytes; /* the largest */
    double slow_factor;
    Micros latency;
    Micros commit_write;   /* at the coordinator */
    bool measures_commits; /* a sample will tell whether its commits queue up */
    /* Where `processing` differs by topic: the work of the records that duty_add_work was told of. */
    struct {
        double records;
        double us;
        double us2; /* the sum of their squares, as far as a sample stands for them */
    } mix;
} Duty;

/* The duty has so many records of that partition, as a rate or as any other weight. */
void duty_add_work(Duty *duty, int partition, double records);

/* The mean work of one of its ordinary records. */
static inline double duty_work_us(const Duty *duty)
{
    return duty->mix.records > 0 ? duty->mix.us / duty->mix.records : duty->spec->work.ordinary.mean_us;
}

/* The consumer's ordinary work has one distribution, or one for each of its topics. */
static inline int work_distribution_count(const ConsumerSpec *spec)
{
    return spec->work_by_topic != NULL ? spec->topics.count : 1;
}

static inline const Distribution *work_distribution_at(const ConsumerSpec *spec, int place)
{
    return &(spec->work_by_topic != NULL ? spec->work_by_topic[spec->topics.topics[place]] : &spec->work)
                ->ordinary;
}

/* How records queue at a consumer that keeps up. */
typedef struct Queueing {
    double load;          /* the share of its time that is taken */
    double cycle_records; /* that arrive during one fetch and one record's work */
    double variation;     /* of a record's work, as the square of its coefficient */
    double burst_us;      /* the work that comes in one piece, on average over the time spent on it */
    Micros usual_wait;    /* a record that has waited longer shows that the consumer is not steady */
} Queueing;

/* How many of its threads can be kept at work. */
double duty_threads(const Duty *duty);

/* False for a consumer that cannot keep up, or whose polls may come near a timeout. `queueing` is set if
 * true. */
bool duty_may_skip(const Duty *duty, Queueing *queueing);

/* Whether asynchronous commits could queue up if each poll had a single record. */
bool duty_commits_may_queue(const Duty *duty);

/* Whether a consumer that may skip, once it is held up for so long, only has to work off what has arrived. */
bool duty_rides_out(const Duty *duty, const Queueing *queueing, Micros delay);

/* The longest record or batch cost that cannot lead to a timeout. */
Micros duty_longest_harmless(const Duty *duty);

/* The longest that a sum of polls may last; 0 if polls may not be summed. It needs no rate. */
Micros duty_longest_sum(const Duty *duty);

/* Whether a sum of ordinary records can stand for them one by one, with no timeout missed. */
bool duty_has_light_tail(const Duty *duty);

/* The mean time that a record costs besides its work, which is its share of the commits that follow records.
 */
Micros duty_record_overhead(const Duty *duty);

/* The mean time that a poll costs besides its records. */
Micros duty_poll_overhead(const Duty *duty);

/* The mean time that a full poll takes, with its records. */
double duty_full_poll_us(const Duty *duty);

/* The records that the whole run writes to the consumer's topics. */
double duty_run_records(const Scenario *scenario, const ConsumerSpec *spec);
