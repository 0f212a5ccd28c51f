/* The service that a capacity review sizes: which entries get the number of pods, what its peak is, and over
 * what period a share of records is promised. Everything here is worked out once, before any run. */
#pragma once

#include "study/steady.h"
#include "study/tally.h"
#include "study/variant.h"

/* What the user asks of the service. A condition whose members are 0 is not asked for. */
typedef struct CapacityQuestion {
    const Criteria *criteria;
    int runs;
    bool exact;
    const char *entry; /* the one entry to size; NULL to give each entry the same number */
    int zones;
    Micros outage;
    Micros drain;
    double most_busy;
} CapacityQuestion;

typedef struct SizedService {
    CapacityQuestion question;
    Document *document; /* the user's, with a warm-up if it has none */
    Scenario *scenario;
    Document *fixed;     /* the same, with nothing that changes the size of the sized entries */
    Document *peak;      /* with level traffic and no faults; its deploys are left for the drill to copy */
    Scenario *at_peak;   /* read from `peak` */
    Scenario *whole;     /* the scenario, made long enough to hold the peak of each curve */
    TrafficPeak *peaks;  /* by topic */
    bool traffic_varies; /* some topic's rate is a curve */
    GPtrArray *entries;  /* the EntrySpec of `scenario` that are sized */
    int *first_alike; /* by entry number: the first sized entry that is written like it, or -1 if unsized */
    int present;      /* the size that all of them have; 0 if they differ or an autoscaler decides it */
    bool has_autoscaler; /* one of them has */
    int most_useful;     /* the size at which every partition can have a consumer of its own */
    Micros warmup;       /* of the runs at the peak */
    Micros window;       /* that those runs measure, unless their event takes longer */
    int percentile;      /* the target that is judged as a budget of late records, or -1 */
} SizedService;

/* The service borrows the question's criteria and entry. */
SizedService *sized_service_new(const Document *document, const CapacityQuestion *question, GError **error);
void sized_service_free(SizedService *service);

static inline const EntrySpec *sized_entry(const SizedService *service, guint index)
{
    return service->entries->pdata[index];
}

/* The time over which a target promises a share of the records: its window, or else all that the scenario
 * measures. It is 0 for a target that is no such promise. */
Micros sized_service_period(const SizedService *service, int target);

/* The share of the records that such a target lets be late. */
double sized_service_budget(const SizedService *service, int target);

/* The mean rate in the period of that length which holds the peak, as a share of the peak's rate. */
double sized_service_fullness(const SizedService *service, Micros period);

/* The records a second of all topics at their peaks. */
double sized_service_peak_rate(const SizedService *service);
