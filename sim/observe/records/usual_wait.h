/* How long a record may wait in ordinary running, by batching and queueing alone. A service whose records
 * take a minute each is not in trouble when one waits for two, and a service whose records take 5 ms is. */
#pragma once

#include "scenario/scenario.h"

typedef struct UsualWait {
    Micros wait;      /* which about one record in a few thousand exceeds */
    double record_us; /* by which each record in a queue lengthens it */
} UsualWait;

/* Returns a new array with the wait of each group partition, by the slowest entry that reads it. */
UsualWait *usual_waits_new(const Scenario *scenario);
