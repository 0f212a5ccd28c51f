/* Range and RoundRobin, which go by the members' order alone and have no memory. */
#pragma once

#include "assign/draft.h"

/* Cuts each topic into blocks by itself, so the same members get every topic's surplus (RangeAssignor). */
void assign_range(Draft *draft);

/* Deals the partitions with one cursor, which runs on across topics and passes over members that do not
 * subscribe (RoundRobinAssignor). */
void assign_round_robin(Draft *draft);
