/* Range and RoundRobin, which go by the members' order alone and have no memory. */
#pragma once

#include "assign/draft.h"

/* Cuts each topic into blocks by itself, so the same members get every topic's surplus (RangeAssignor). */
void assign_range(Draft *draft);

/* Deals the partitions with one cursor, which runs on across topics and passes over members that do not
 * subscribe (RoundRobinAssignor). It returns false where the real one throws. */
bool assign_round_robin(Draft *draft);

/* Deals the partitions of the leader's own topics to all members, whatever those subscribe to. A member
 * discards what it did not ask for, so that partition is left out here, and nobody reads it. */
void assign_over_leaders_topics(Draft *draft);
