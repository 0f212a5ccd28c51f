/* Crashes and pauses at random times. The times belong to the replica, so no other setting moves them. */
#pragma once

#include "model/ops/workload.h"

typedef struct FaultSource FaultSource;

/* NULL for an entry without random faults. Free it with g_free. */
FaultSource *faults_new(Workload *workload);
