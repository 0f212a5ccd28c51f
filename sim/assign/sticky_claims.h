/* The first step of the sticky assignors, which decides whose claim to a partition stands. Most of their
 * ownership bugs are in this step. */
#pragma once

#include "assign/draft.h"

/* What became of the members' claims. The first three are tables by partition id. */
typedef struct Claims {
    int *holder;    /* whose list it starts in; of two such lists, the one that the leader visits last */
    int *runner_up; /* a member whose claim lost, and that gets the partition back if it has to move */
    bool *in_use;   /* a claim to it fell, so somebody may still be reading it */
    GArray *ranked; /* from 2.3 to 2.8: all claimed partitions, as the general algorithm meets them */
    bool any;       /* somebody claims something, or, before KIP-341, sends an empty claim */
    bool dropped_unsubscribed; /* a claim fell because its member has given up the topic */
} Claims;

/* Starts each member's list with those of its claims that stand. `for_equal_path` says that
 * sticky_fill_quotas comes next. */
void claims_judge(Claims *claims, Draft *draft, bool cooperative, bool for_equal_path);
void claims_clear(Claims *claims);
