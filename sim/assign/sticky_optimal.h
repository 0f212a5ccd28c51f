/* The sticky algorithm of a leader that `finds_best_balance`. No assignment is more even than its result, and
 * none that is as even takes fewer partitions from those who claim them. It never gives a partition twice. */
#pragma once

#include "assign/draft.h"

/* Fills the lists, before anything is held back. */
void sticky_optimal(Draft *draft, bool cooperative);
