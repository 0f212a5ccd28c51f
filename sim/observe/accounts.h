/* What is known of a run's records, beside the metrics that count them. Only a simulation knows when each
 * record arrived and was processed, so a result may lack all of this. It is then all zeros, on which no
 * verdict rests and of which the story says nothing. observe/records/ works it out, and a saved trace ends
 * with it. */
#pragma once

#include "observe/incident.h"

/* A shorter wait is never a backlog. */
#define LEAST_BACKLOG (2 * SECOND)

typedef struct Spells {
    int count;
    Spell worst;
} Spells;

/* A consumer that ends with more work arriving than it can do. */
typedef struct Overload {
    bool known;
    int consumer;
    double load; /* the work that arrives for it, as a share of its time */
} Overload;

/* A partition whose records alone are more than one consumer can do. */
typedef struct HotPartition {
    bool known;
    int partition;
    double load; /* its work, as a share of its holder's time */
} HotPartition;

/* A dependency that ends with more calls arriving than it can serve. */
typedef struct DependencyOverload {
    bool known;
    int dependency;
    double load; /* those calls, as a share of its capacity */
} DependencyOverload;

/* A record that is still failing when the run ends, so that its partition waits. */
typedef struct Blockage {
    bool known;
    int partition;
    int64_t offset;
    int64_t records; /* that fail together, from that one on */
    Micros since;    /* its first failure */
    int64_t attempts;
    bool was_counted_afresh; /* a later consumer did not know of an earlier one's attempts */
    bool is_endless;         /* it can never succeed, and will never be given up */
    bool stops;              /* its last attempt stops the consumer */
    int group_partitions;    /* that wait for such a record, this one included */
    /* These are of its latest failure. */
    TraceCause cause;
    int consumer;
    int64_t last_attempt;
    Micros next_attempt_at;
} Blockage;

/* Consumers whose automatic commits cover records that they have not finished. */
typedef struct EarlyCommits {
    bool known;
    bool in_background; /* the client commits by itself; otherwise poll commits what workers still hold */
    Release client;
} EarlyCommits;

typedef struct Accounts {
    bool known;

    int64_t processed_after_warmup; /* whenever the records arrived */
    int64_t unprocessed_of_warmup;  /* the part of `unprocessed` that arrived in the warm-up */
    int64_t warmup_duplicates;      /* which are in no metric */
    int64_t passed_over;            /* the part of `lost` that is due to auto.offset.reset=latest */
    int64_t passed_over_at_start;   /* the part of that which was written before the group's first read */

    int64_t skipped_records; /* by fast-forward */
    Micros unplayed_latency; /* the worst that is estimated for the records that were skipped */
    Micros unplayed_drain;   /* the longest time behind that is estimated for them */
    int64_t unplayed_lag;    /* the greatest that is estimated for the polls that were skipped */

    Spells outages;   /* in which records waited for LONG_SPELL in a partition without a running consumer */
    Spells delays;    /* in which a record took LONG_SPELL, and that ended */
    Spell last_delay; /* one that had not ended when the run did */

    /* How the run ends. Each wait is that of the oldest record in such a plight, or 0 if there is none. */
    Spell unheld;               /* the wait since its partition lost its last running holder */
    Micros wait_in_backlog;     /* in a partition whose queue is longer than is usual for it */
    Micros wait_in_blackout;    /* since its group lost its last process */
    Micros commit_stall;        /* the longest that a partition with lag has gone without a commit */
    bool backlog_rises;         /* through the last three eighths of the run, and by more than chance */
    bool backlog_falls;         /* it is less than at any time in the step an eighth of the run ago */
    Overload overload;          /* the worst, among consumers that have no autoscaler to help them */
    HotPartition hot_partition; /* it is looked for only where lag grows */
    DependencyOverload dependency_overload; /* the worst */
    Blockage blockage;                      /* an endless one, or else the oldest */

    /* What the consumers' settings make usual. */
    Micros usual_wait;           /* the longest for any partition */
    Micros auto_commit_interval; /* the longest of any consumer that commits by the clock, or 0 */
    EarlyCommits early_commits;
} Accounts;

/* Whether the group would fall further behind if the run went on. */
static inline bool accounts_show_growing_lag(const Accounts *accounts)
{
    return accounts->overload.known || accounts->dependency_overload.known || accounts->backlog_rises;
}
