/* The parts of the sticky assignors. */
#pragma once

#include "assign/draft.h"

/* What became of the members' claims, by partition id. */
typedef struct Claims {
    int *holder;    /* whose list it starts in; of two such lists, the one that Java visits last */
    int *runner_up; /* a member whose claim lost, and that gets the partition back if it has to move */
    bool *in_use;   /* a claim to it fell, so somebody may still be reading it */
    GArray *ranked; /* from 2.3 to 2.8: all claimed partitions, as the general algorithm meets them */
    bool any;
    bool dropped_unsubscribed;
} Claims;

/* Starts each member's list with those of its claims that stand. */
void claims_settle(Claims *claims, Draft *draft, bool cooperative, bool for_equal_path);
void claims_clear(Claims *claims);

/* All partitions; those that few members can take come first. */
GArray *walk_by_scarcity(const Draft *draft);

/* All partitions, a copy for each claim; those of the longest lists come first. */
GArray *walk_by_list_length(const Draft *draft, const Claims *claims);

/* The partitions of `walk` that the assignor believes to be in nobody's list. */
GArray *walk_unheld(const Draft *draft, const GArray *walk);

/* How many lists hold each partition. */
int *count_copies(const Draft *draft);

/* The algorithm for equal subscriptions. It notes the `gainer` of each partition that it knows to change
 * hands, which leaves out those of claims that it ignored. False where Kafka's throws. */
bool sticky_fill_quotas(Draft *draft, Claims *claims, int *gainer);

/* The general algorithm. */
void sticky_balance(Draft *draft, Claims *claims);
