/* The sticky algorithm for equal subscriptions (KAFKA-9987). Each member's quota is the partitions divided
 * by the members, rounded down or up. A member keeps its claims up to its quota, and the rest are dealt
 * out. */
#pragma once

#include "assign/sticky_claims.h"

/* Notes in `gainer`, by partition id, who gets each partition that it knows to change hands. It does not
 * know of those whose claims were ignored. It returns false where Kafka's algorithm throws. */
bool sticky_fill_quotas(Draft *draft, Claims *claims, int *gainer);
