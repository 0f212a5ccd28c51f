/* The orders in which the sticky assignors visit partitions. A walk is a new array of partition ids. */
#pragma once

#include "assign/sticky_claims.h"

/* Walks every partition once, beginning with those that the fewest members can take. */
GArray *walk_by_scarcity(const Draft *draft);

/* Walks every partition, and a claimed one once for each claim that stands. It peels the lists from one
 * end, always the longest that remains (of equals, the highest id), and ends with the unclaimed
 * partitions. */
GArray *walk_by_list_length(const Draft *draft, const Claims *claims);

/* Keeps those partitions of `walk` that the assignor believes to be in nobody's list. */
GArray *walk_unheld(const Draft *draft, const GArray *walk);
