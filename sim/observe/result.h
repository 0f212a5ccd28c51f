/* What the observers made of one trace. It stands alone: the story and the timeline need nothing else. */
#pragma once

#include "metric/metric.h"
#include "observe/accounts.h"
#include "observe/budget.h"
#include "observe/episode.h"
#include "observe/failure_totals.h"
#include "observe/judge/verdict.h"
#include "observe/mark.h"
#include "observe/series.h"
#include "observe/timeline.h"
#include "trace/lineup.h"

/* Why an autoscaler keeps another size than the lag asks for. */
typedef struct AutoscalerHold {
    TraceCause cause; /* CAUSE_NONE if it keeps no such size */
    Micros since;
    int64_t lag;
    double wanted_pods; /* by the lag alone */
    int partition_cap;
} AutoscalerHold;

/* What an entry's consumers did, however long the run. */
typedef struct EntryResult {
    int64_t fullest_batch; /* the most records that one poll gave after the warm-up; 0 without accounts */
    int turns;             /* how often the autoscaler grew it after a shrinking, after the warm-up */
    int pods;              /* at the end */
    AutoscalerHold hold;   /* at the end */
} EntryResult;

/* How a group stands when the run ends. */
typedef struct GroupResult {
    bool is_stable; /* no rebalance is under way, and each partition has one running holder */
    Assignor assignor;
    /* The run's mean records a second of the partitions that members then hold. Both are 0 without accounts.
     */
    double total_rate;
    double busiest_rate;
    int busiest; /* the member that gets the most, if it gets any */
} GroupResult;

/* What the clients of one family logged. Each family has its own names and remedies for the same errors. */
typedef struct LoggedErrors {
    Release client; /* the first of them to log anything; all zeros for those whose release is not known */
    int64_t poll_timeouts;
    int64_t errors[ERROR_COUNT]; /* that they recovered from */
    int64_t commit_failures[ERROR_COUNT];
} LoggedErrors;

/* Harm that was done and over in the warm-up, and so is in no metric. */
typedef struct WarmupHarm {
    int64_t expulsions;
    int64_t fatal_errors;
    int64_t double_assigned;
    int64_t given_up;
} WarmupHarm;

/* One of a scenario's events that found nothing to act on. */
typedef struct SkippedEvent {
    int number;          /* its place in the scenario's file; negative for the start of an entry */
    const char *warning; /* the one among the result's that tells of it */
} SkippedEvent;

/* Why idle time is in the cost of no episode. */
typedef enum StrayIdle {
    STRAY_IN_PAUSE,   /* the holder was paused, and kept its place */
    STRAY_UNLISTED,   /* its episode began in the warm-up, or there was no room for it */
    STRAY_UNANSWERED, /* no episode had followed when the trace ended */
    STRAY_REGAINED,   /* a member gave the partition up, and it was held again without an episode */
    STRAY_KIND_COUNT,
} StrayIdle;

enum { MOST_EPISODES = 10000, MOST_MARKS = 10000 };

typedef struct RunResult {
    Lineup *lineup;
    Verdict verdict;
    double metrics[METRIC_COUNT]; /* NaN where there is no value */
    double judged[METRIC_COUNT];  /* for --slo: latencies also count records that still wait */
    GPtrArray *warnings;
    GArray *skipped_events; /* of SkippedEvent */

    /* What happened, from the end of the warm-up. */
    GArray *episodes; /* of Episode: the first MOST_EPISODES */
    int64_t episodes_omitted;
    GArray
        *operations; /* of Operation, from time 0: every deploy, and scalings among the first MOST_EPISODES */
    GArray *disruptions;         /* of Disruption, from time 0: the first MOST_EPISODES */
    Micros told_until;           /* from then on, episodes or scalings were left out; NEVER if none was */
    Doubling doubling;           /* the first that was not mended in the warm-up */
    int64_t expulsions;          /* members that lost their place, for whatever timeout or limit */
    Episode first_fatal;         /* if the metric counts any */
    GArray *logged;              /* of LoggedErrors, for each family that logged anything */
    int64_t errors[ERROR_COUNT]; /* that clients of any family recovered from */
    GArray *failures;            /* of FailureTotal, in the order in which each began */
    DependencyTotal *dependencies;
    GArray *dependency_faults; /* of DependencyFault, from time 0: the first MOST_EPISODES */
    WarmupHarm warmup_harm;
    double stray_idle_s[STRAY_KIND_COUNT]; /* with the episodes' own, these add up to the metric */
    Timeline *timeline;                    /* NULL unless it was asked for */
    struct RunResult *excerpt;             /* of the window that is shown; NULL if that is the whole run */

    /* What was done to the groups, from time 0. */
    GArray *marks;       /* of Mark, in order of time: the first MOST_MARKS, without brief GC pauses */
    Micros marked_until; /* from then on, marks were left out; NEVER if none was */
    MarkTally mark_tallies[MARK_KIND_COUNT];

    /* How it ends. */
    EntryResult *entries;
    GroupResult *groups;
    GPtrArray *final_assignment; /* a PartitionList for each consumer; NULL unless it runs */
    int *final_groups;           /* by consumer */
    int doubled_at_end;          /* partitions that the last generation gave to two members */
    int unowned_at_end;          /* partitions without a running holder */
    Spell unowned;               /* of the one that has had none for longest */
    Micros misowned;    /* the longest that a partition has lacked a single holder, while that mattered */
    Mishap busy_at_end; /* the consumer that has been away from poll for longest */

    /* What only a simulation knows. It holds if `accounts.known` does. */
    Accounts accounts;
    Budget budget;
    uint64_t seed;
    bool exact;
    /* A saved trace does not give these three back. */
    uint64_t fingerprint;
    double sample_factor; /* as in RunOptions */
    GArray *series;       /* of SeriesPoint */
} RunResult;

/* An empty result, which takes the lineup over. */
RunResult *run_result_new(Lineup *lineup, bool with_timeline);
void run_result_free(RunResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, run_result_free)

/* The result whose marks and episodes are to be shown. */
static inline const RunResult *run_result_shown(const RunResult *result)
{
    return result->excerpt != NULL ? result->excerpt : result;
}

/* Whether the metric has no value in a result without accounts. */
bool metric_needs_accounts(Metric metric);

static inline bool metric_is_latency(Metric metric)
{
    return metric >= METRIC_LATENCY_P50_S && metric <= METRIC_LATENCY_MAX_S;
}

/* Raises a metric that is a maximum. */
static inline void run_result_raise(RunResult *result, Metric metric, double value)
{
    result->metrics[metric] = MAX(result->metrics[metric], value);
}

/* What the clients of that family logged, or with NULL those of no known family. It is all zeros if they
 * logged nothing. */
const LoggedErrors *run_result_logged_by(const RunResult *result, const ClientFamily *family);

/* The time at the end for which a partition has had no running holder. Where the accounts can tell, that
 * counts only while a record waited in it. */
static inline const Spell *run_result_unheld(const RunResult *result)
{
    return result->accounts.known ? &result->accounts.unheld : &result->unowned;
}
