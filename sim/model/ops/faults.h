/* Crashes and pauses at random times. The times belong to the replica, so no other setting moves them. */
#pragma once

#include "model/ops/workload.h"

typedef struct FaultSource FaultSource;

/* Sets the first fault of each replica and kind. It returns NULL for an entry without random faults. Free
 * the result with g_free once its timers are dropped. */
FaultSource *faults_new(Workload *workload);
