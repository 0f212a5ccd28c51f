/* The best balance for unequal subscriptions, at the fewest moves.
 *
 * A member may be unable to give to a short list, and yet relieve it through a chain: it gives a partition to
 * a second member, which gives one of another topic to a third. A chain changes the lengths of only its two
 * ends. Its cost is the number of claims that it takes away, less those that it gives back.
 *
 * This is a flow of least cost. At first every claim stands, so no assignment with the same lengths is
 * cheaper, and using only the cheapest chain between two members keeps that true. The result is the best of
 * all once no chain evens out its ends, and none that swaps their lengths saves a move. Several assignments
 * can be the best, and the real assignor may pick another. */
#pragma once

#include "assign/draft.h"

/* The lists start with every partition once. `claimant` gives the member whose claim to each stands, and has
 * it in its list, or NOBODY. Ties go to the member that is first in `order`. */
void sticky_pass_along_chains(Draft *draft, const int *order, const int *claimant);
