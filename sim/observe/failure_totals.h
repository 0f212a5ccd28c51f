/* What a run's failed attempts and its calls of dependencies come to. Their size does not grow with time. */
#pragma once

#include "trace/trace.h"

/* All of one group's attempts that failed for one cause, after the warm-up. */
typedef struct FailureTotal {
    int group;
    TraceCause cause;
    Micros first_at;
    Micros last_at;
    int consumer; /* whose attempt was the first to fail */
    bool has_other_consumers;
    PartitionOffset record; /* of that attempt; its partition is negative if the trace does not say */
    bool has_other_records;
    int64_t attempts;
    int64_t given_up;
    Micros backoff; /* in all */
    Micros longest_backoff;
    Micros backoff_cut; /* the part of `backoff` that stops and revocations left out */
} FailureTotal;

/* What one dependency cost its callers after the warm-up, beyond the time that it takes when idle and
 * healthy. */
typedef struct DependencyTotal {
    Micros delay;    /* in all */
    Micros first_at; /* these two bound the calls that it made at least a half longer; NEVER if none */
    Micros last_at;
    Micros worst_delay; /* of a call, as a mean over one consumer's successive calls */
} DependencyTotal;

/* A scenario's "fail" or "slow" of a dependency. */
typedef struct DependencyFault {
    int dependency;
    Micros at;
    Micros length; /* NEVER if it is not known */
    double factor; /* 0 if its calls fail, or if a slowdown's factor is not known */
    bool fails;
} DependencyFault;
