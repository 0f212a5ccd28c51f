/* Searches schedules of faults for a broken guarantee, and shrinks what it finds. */
#pragma once

#include "study/hunt/aim.h"

enum { LIMIT_HUNT_RUNS = 100000000 };

typedef struct HuntOptions {
    FaultLimits limits; /* a `longest` of 0 follows the group's timeouts */
    Demands demands;
    int64_t runs;
    Micros time; /* on the wall clock, for the search and as much again for shrinking; or NEVER */
} HuntOptions;

/* All but `faults` count schedules. A fault counts once, in the schedule that it was added to. */
typedef struct Coverage {
    int64_t schedules;
    int64_t misfired;
    int64_t faults[INJECTION_COUNT][PHASE_COUNT];
    int64_t near_timeout[INJECTION_COUNT];
    int64_t causes[CAUSE_COUNT];
    int64_t poll_timeouts;
    int64_t errors[ERROR_COUNT];
    int64_t fatal[ERROR_COUNT];
    double simulated_s;
} Coverage;

typedef struct FindSize {
    int faults;
    int consumers;
    int partitions;
    Micros duration;
} FindSize;

typedef struct Hunt {
    HuntOptions options;
    Baseline *baseline;
    /* These three tell of the group without faults. */
    bool falls_behind;
    bool waits_for_commits; /* because of auto.offset.reset=latest */
    int64_t passed_over;    /* by that, in what was then made the warm-up */
    Coverage coverage;
    bool out_of_time;
    /* The rest is set only if there is a find. */
    Breach breach;
    FindSize first_size; /* before it was shrunk */
    FindSize size;
    Document *found; /* NULL if there is none */
} Hunt;

/* Apart from `time`, the result is a function of the document and the options, whatever the jobs. */
Hunt *hunt_run(const Document *document, const HuntOptions *options, const Runner *runner, GError **error);
void hunt_free(Hunt *hunt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hunt, hunt_free)
