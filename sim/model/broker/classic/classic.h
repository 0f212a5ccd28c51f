/* The coordinator of the classic protocol, after Kafka's GroupCoordinator. Nothing is pushed: a member
 * hears of a rebalance only in the reply to its own next request. A failover loses an unfinished
 * rebalance, starts every session afresh, and by itself causes no rebalance. */
#pragma once

#include "model/broker/classic/state.h"

ClassicGroup *classic_new(Group *host);
void classic_free(ClassicGroup *group);

/* Takes over a JoinGroup, SyncGroup, Heartbeat or LeaveGroup. */
void classic_serve(ClassicGroup *group, Exchange *exchange);

/* Answers every parked request with that error, and forgets all but what was written to the log. */
void classic_unload(ClassicGroup *group, KafkaError for_parked_requests);

/* Rebuilds an unloaded group from the log. */
void classic_load(ClassicGroup *group);
