/* Sums up the attempts that failed, the records that were given up, and the delays of dependencies. It keeps
 * no state but the result's. */
#pragma once

#include "observe/result.h"

void failures_event(RunResult *result, const TraceEvent *event);
void failures_end_warmup(RunResult *result);
