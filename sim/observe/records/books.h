/* What the parts of the accountant share. */
#pragma once

#include "observe/parts.h"
#include "records/arrivals.h"

typedef struct Books {
    const Lineup *lineup;
    const Observer *observer;
    RunResult *result;
    double *metrics;     /* the result's */
    Accounts *accounts;  /* the result's */
    Micros counted_from; /* the end of the warm-up, once it has ended */
    SeriesStep step;     /* of the time series: the one under way */

    /* By group partition. */
    Arrivals **logs;
    int64_t *committed;  /* the committed offset or, before the first commit, where reading began */
    OffsetSet *done;     /* the records that have been processed */
    int64_t *first_owed; /* the records below it were passed over while the group formed, in the warm-up */
} Books;
