/* Classic members in a consumer-protocol group. They go on joining and syncing, but each by itself, with
 * its epoch for a generation (GroupMetadataManager.classicGroupJoinToConsumerGroup). */
#pragma once

#include "model/broker/kip848/state.h"

/* Takes over a JoinGroup, SyncGroup, Heartbeat or LeaveGroup. A join that finds the group empty turns it
 * classic. */
void kip848_serve_classic(Kip848Group *group, Exchange *exchange);
