/* A live group changing protocol, in either direction, as group.consumer.migration.policy allows
 * (KIP-848). Members keep their ids and their partitions, and a generation becomes an epoch of the same
 * number. */
#pragma once

#include "model/broker/kip848/state.h"

/* Turns the classic group into a consumer-protocol one, or returns the error for the member that asked. */
KafkaError migration_upgrade(Kip848Group *group);

/* Turns the group into a classic one. All its members are classic, or it has none. */
void migration_downgrade(Kip848Group *group);

/* Call this after a member has gone or been replaced. It downgrades the group if only classic members are
 * left, and returns whether it did. The classic group then rebalances, unless `rebalance` is NULL. */
bool migration_downgrade_if_due(Kip848Group *group, const RebalanceTrigger *rebalance);
