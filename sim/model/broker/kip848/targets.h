/* Reconciliation under KIP-848: the group's target assignment, and each member's way towards it.
 *
 * There are three epochs. The group's epoch rises whenever its members, their topics or those topics'
 * partitions change. At a later heartbeat the coordinator computes a new target, and the target's epoch
 * catches up. Each member then moves by itself, one step in each of its own heartbeats. If it holds
 * partitions that its target lacks, it is told to revoke them, and keeps its old epoch until it says that
 * it has. It then takes the target's epoch and those partitions of its target that nobody holds, and gets
 * the rest as others release them.
 *
 * What holds between events:
 * - A member's epoch is at most the target's, which is at most the group's. None of them falls while the
 * group keeps this protocol.
 * - A partition has at most one holder, and a member holds it until it has said that it is revoked. The
 *   one exception is a double assignment that an upgrade took over from a classic leader.
 * - A member at the target's epoch has nothing outside its target, and nothing to revoke.
 * - A consumer-protocol member that has something to revoke has a deadline for it. */
#pragma once

#include "model/broker/kip848/state.h"

/* Notes that the target is out of date. An empty group gets its new, empty target at once. */
void kip848_raise_epoch(Kip848Group *group, RebalanceTrigger trigger);

/* Computes the target if that is due, and moves the member one step towards it. `owned` is what the member
 * says that it has. */
void kip848_reconcile(Kip848Member *member, const PartitionList *owned);

/* Whether the member has the whole of the newest target. */
bool kip848_is_reconciled(const Kip848Member *member);

/* Whether another member holds some partition of this one's target. */
bool kip848_waits_for_others(const Kip848Member *member);
