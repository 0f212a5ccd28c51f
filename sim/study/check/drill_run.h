/* One run of a drill, or of the scenario as written, with what its trace showed about each consumer entry. */
#pragma once

#include "study/check/work_budget.h"
#include "study/drills/drill.h"
#include "study/outcome.h"
#include "study/outcome_counts.h"

/* This stands where a DrillKind does, and means the scenario with its own events. */
#define AS_WRITTEN DRILL_KIND_COUNT

/* A drill that shows no recovery is run again for longer, at most this many times. */
enum { LAST_STAGE = 2 };

/* A stretch for which a consumer did not poll. Its length is 0 if there was none. */
typedef struct Absence {
    int consumer;
    TraceCause cause; /* a batch, a slow record, a callback, a back-off, a flush or a sleep between polls */
    Micros since;
    Micros length;
    bool is_unfinished; /* the run or the process ended first */
} Absence;

/* What befell the consumers of one entry after the warm-up. */
typedef struct EntryTrouble {
    bool lost_session;
    int killed;      /* pods that were being removed, and did not close in time */
    Absence batch;   /* the longest batch that got a member expelled */
    Absence record;  /* the longest slow record that got a member expelled */
    Absence backoff; /* the longest stretch of retries that got a member expelled */
    Absence awaited; /* the absence that a rebalance waited for longest */
    Micros wait;     /* how long the rebalance waited for it */
} EntryTrouble;

typedef struct DrillRun {
    DrillKind kind;
    int64_t amount; /* see DrillKind */
    double steps;   /* the work that it took, or had taken when it was abandoned */
    int stage;      /* how many times it has been run again for longer */
    char *description;
    char *refusal;    /* why it was not run; there is then no result */
    bool is_too_long; /* the budget did not cover it, or the longer run that would show its recovery */
    Scenario *scenario;
    RunResult *result;
    RunStatus status;
    double recovery_s;      /* NaN if the group did not recover */
    EntryTrouble *troubles; /* by entry */
    int late_for_rebalance; /* removals at the rebalance timeout, in libraries that have one of their own */
    int turned_away;        /* the last consumer whose join was refused, and that tried again */
    bool met_own_static_id; /* a process failed because its killed predecessor still held their id */
    bool has_race;          /* something came so close that another seed may reverse it */
    OutcomeCounts outcomes; /* over this run and those with other seeds (seeds.h) */
} DrillRun;

typedef struct DrillRunOptions {
    bool exact;
    uint64_t seed_shift; /* it is added to the scenario's seed */
    const GArray *slos;  /* of Bound: the targets that the run is judged by; may be NULL */
    WorkBudget *budget;
    double most_steps;
} DrillRunOptions;

/* Runs `run->scenario`, pays for it from the budget, and fills in the result or else the refusal. */
void drill_run_simulate(DrillRun *run, const DrillRunOptions *options);

/* Marks a run as one that the budget does not cover. */
void drill_run_give_up(DrillRun *run, WorkBudget *budget);

void drill_run_free(DrillRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrillRun, drill_run_free)

/* Whether there is a result. `run` may be NULL. */
static inline bool drill_was_run(const DrillRun *run)
{
    return run != NULL && run->result != NULL;
}

/* How many times members were expelled, for a poll timeout, a missed session or a missed rebalance. The run
 * must have a result.
 */
double drill_run_expulsions(const DrillRun *run);

/* Consumers that Kafka turned away, or that met a fatal error. */
typedef struct ConsumerFailures {
    double count;
    KafkaError error; /* of the first fatal error, or else of a join that was refused */
    int consumer;     /* that met it */
} ConsumerFailures;

/* There must be a result. */
ConsumerFailures drill_run_failures(const DrillRun *run);

/* The number of the entry that a consumer of this run belongs to. Drills keep the entries and their order. */
int drill_run_entry_of(const DrillRun *run, int consumer);

/* The run's name, such as "crash" or "as-written". */
const char *drill_run_name(const DrillRun *run);

/* The run as a sentence names it, such as "the crash drill" or "the run as written". */
Text drill_phrase(DrillKind kind);
