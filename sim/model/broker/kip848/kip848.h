/* The coordinator of the consumer protocol (KIP-848), after Kafka's GroupMetadataManager. There is no
 * leader and no barrier: each member moves towards its target during its own heartbeats. All of its state
 * is in the log, so a failover loses only its timers. */
#pragma once

#include "model/broker/kip848/state.h"

Kip848Group *kip848_new(Group *host);
void kip848_free(Kip848Group *group);

/* Takes over a ConsumerGroupHeartbeat, which may upgrade a classic group, or a classic member's request
 * while the group is `active`. */
void kip848_serve(Kip848Group *group, Exchange *exchange);

/* Stops the members' timers. */
void kip848_unload(Kip848Group *group);

/* Starts every session, and every deadline to revoke, afresh. */
void kip848_load(Kip848Group *group);
