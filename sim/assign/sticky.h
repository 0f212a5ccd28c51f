/* The parts of the sticky assignors. */
#pragma once

#include "assign/draft.h"

/* What became of the members' claims, by partition id. */
typedef struct Claims {
    int *holder;    /* whose list it starts in; of two such lists, the one that Java visits last */
    int *runner_up; /* a member whose claim lost, and that gets the partition back if it has to move */
    bool *in_use;   /* free to be dealt, but somebody may still be reading it */
    bool any;
    bool dropped_unsubscribed;
} Claims;

/* Starts each member's list with those of its claims that stand. */
void claims_settle(Claims *claims, Draft *draft, bool cooperative, bool for_equal_path);
void claims_clear(Claims *claims);

/* The algorithm for equal subscriptions. It leaves `in_use` true for exactly the partitions that changed
 * hands. False where Kafka's throws. */
bool sticky_fill_quotas(Draft *draft, Claims *claims);

/* The general algorithm. */
void sticky_balance(Draft *draft, Claims *claims);
