/* StickyAssignor (KIP-54) and CooperativeStickyAssignor (KIP-429), with the faults that each release has.
 *
 * A sticky assignor keeps partitions where they are, as far as balance allows. The leader has no memory of
 * its own, so it goes by the members' claims: what each says that it had, and in which generation. There
 * are three steps.
 * - It decides which claims stand, and starts each member's list with those (sticky_claims.h).
 * - It deals out the unclaimed partitions and evens out the lists. Newer releases fill quotas if all
 *   subscriptions are equal (sticky_quotas.h). Otherwise the general algorithm moves partitions one by one
 *   (sticky_balance.h).
 * - The cooperative assignor then holds back each partition that changes hands, so that its old owner can
 *   revoke it before a second rebalance gives it away.
 *
 * After the second step, every partition of a subscribed topic is in some list, and each list holds only
 * its member's topics. If nobody claims anything, no partition is there twice. With claims that need not
 * hold, because several releases keep both of two claims to one partition. Which claim wins, and which
 * partition moves, depends on the order of Java's hash tables, so that order is modelled too.
 *
 * Most other libraries have a port of the general algorithm, each with its own orders and faults. One has an
 * algorithm of its own for the first two steps (sticky_optimal.h). */
#pragma once

#include "assign/draft.h"

/* Returns false where the real assignor, or the leader's check of its result, throws. */
bool assign_sticky(Draft *draft, bool cooperative);
