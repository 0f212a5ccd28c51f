/* The uniform assignor for unequal subscriptions (UniformHeterogeneousAssignmentBuilder). It evens out the
 * subscribers of one topic at a time, by their loads over all topics, and goes round the topics until
 * nothing moves. */
#pragma once

#include "assign/draft.h"

/* The lists start empty. `holder` gives the member that has each partition, or NOBODY, and is changed as
 * partitions move. */
void assign_uniform_unequal(Draft *draft, int *holder);
