/* To whom each generation gave each partition, and which it gave to two members. */
#pragma once

#include "observe/parts/episodes.h"

/* A group's assignments are numbered from 1 as they come, because generations repeat after a failover. */
typedef struct PartitionShares {
    int given_to;
    int given_in;    /* the last assignment that gave it to anybody */
    int doubled_in;  /* the last that gave it to two members, or 0 */
    bool is_counted; /* in `double_assigned` */
} PartitionShares;

typedef struct GroupShares {
    Micros generation_at;
    Assignor assignor;
    Release leader_client;
    int assignment;    /* the number of the latest */
    bool is_receiving; /* its shares are still coming */
    int doubled;       /* partitions that it gave to two members */
} GroupShares;

typedef struct Shares {
    RunResult *result;
    const Episodes *episodes;
    Release *clients; /* by consumer, of its latest process */
    PartitionShares *group_partitions;
    GroupShares *groups;
} Shares;

void shares_init(Shares *shares, RunResult *result, const Episodes *episodes);
void shares_event(Shares *shares, const TraceEvent *event);

/* Whether the group's latest assignment gave that group partition to two members. */
bool shares_is_doubled(const Shares *shares, int group, int group_partition);

/* Returns how many partitions still have two owners. */
int shares_end_warmup(Shares *shares);
void shares_finish(Shares *shares);
