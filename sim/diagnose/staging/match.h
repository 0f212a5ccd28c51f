/* How well a run of a replay agrees with the logs. Only the stretch that the logs cover is compared. */
#pragma once

#include "diagnose/staging/staging.h"
#include "observe/result.h"

typedef enum MatchGrade {
    MATCH_NONE,
    MATCH_UNCHECKED, /* the logs show no rebalance and no fault to hold it against */
    MATCH_ROUGH,     /* each count is within a quarter, or one rebalance, and so are the misplaced ones */
    MATCH_CLOSE,     /* the counts are equal, and every rebalance and fault comes on time */
} MatchGrade;

/* The metrics that logs can give are the first of Metric. */
enum { LOGGED_METRICS = METRIC_POLL_TIMEOUTS + 1 };

/* A rebalance of the logs, of the replay, or of both. Its times are the scenario's, and NEVER where it is
 * missing. A size that the logs do not give is NOT_LOGGED. */
typedef struct RebalancePair {
    Micros real;
    Micros replayed;
    int real_members;
    int replayed_members;
} RebalancePair;

typedef struct ReplayMatch {
    MatchGrade grade;
    double misfit;            /* orders attempts, and is 0 for a perfect one */
    int real[LOGGED_METRICS]; /* NOT_LOGGED where the logs cannot give it */
    int replayed[LOGGED_METRICS];
    GArray *pairs; /* of RebalancePair, in order of time */
    int paired;
    int missed; /* rebalances that only the logs have */
    int extra;  /* those that only the replay has; 0 if the logs may not show all */
    int missized;
    Micros furthest; /* between the two times of a pair */
    int harms;       /* the logs' faults that cost a member its place, or a partition its single owner */
    int harms_replayed;
} ReplayMatch;

/* Whether a match needs to see this event of the run. */
bool match_wants(const TraceEvent *event);

/* `events` are the TraceEvents of the run that it wants. */
ReplayMatch match_find(const ReplayStaging *staging, const GArray *events, const RunResult *result);
void match_clear(ReplayMatch *match);

/* The word for it in JSON. */
const char *match_grade_name(MatchGrade grade);
