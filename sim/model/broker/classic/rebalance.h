/* The join phase of the classic protocol: how it starts, what it waits for, and how it ends.
 *
 * A rebalance is a barrier. The coordinator parks each JoinGroup until every member has sent one and no
 * pending id is left, or until the longest rebalance timeout of any member has passed. It then removes the
 * dynamic members that did not come, begins the next generation, and answers all parked joins at once. A
 * group that was empty instead waits out the initial delay, however many have joined (KIP-134).
 *
 * What holds between events:
 * - The join timer is set, and joins are parked, only during the join phase. No sync is parked or owed
 *   then.
 * - The phase goes on only while it has something to wait for.
 * - The generation changes only at the end of the phase, and then rises by one. Only a broker that forgets
 *   an empty group goes back to 0. A failover returns to the last generation that was written.
 * - A generation with members has a leader whose join was parked, so somebody always gets the roster. */
#pragma once

#include "model/broker/classic/state.h"

/* Starts a join phase unless one is under way, and ends it if it has nothing to wait for. */
void classic_rebalance(ClassicGroup *group, RebalanceTrigger trigger);

/* Answers the parked syncs with that error, drops an assignment that is being written, and expects no more
 * syncs. */
void classic_abandon_syncs(ClassicGroup *group, KafkaError error);

/* The longest rebalance timeout of any member. */
Micros classic_rebalance_timeout(const ClassicGroup *group);

/* The function of the group's `join_timer`. */
void classic_join_timer_fired(void *owner);
