/* Sums up the attempts that failed, the records that were given up, and the delays of dependencies. */
#pragma once

#include "observe/result.h"

typedef struct Failures {
    RunResult *result;
    GArray **backoffs; /* by consumer: those that its handlers may still be in, or NULL */
} Failures;

void failures_init(Failures *failures, RunResult *result);
void failures_event(Failures *failures, const TraceEvent *event);
void failures_end_warmup(Failures *failures);
void failures_finish(Failures *failures);
