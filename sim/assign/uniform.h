/* The uniform assignor, which the coordinator runs under the consumer protocol (KIP-848). Where Kafka goes
 * by topic ids, which are random, topics are taken in order of name. */
#pragma once

#include "assign/draft.h"

/* Each member's `owned` is its last target. The targets are sorted, and overlap only just after an upgrade
 * from the classic protocol. */
void assign_uniform(Draft *draft);
