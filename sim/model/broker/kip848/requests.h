/* ConsumerGroupHeartbeat, which is the consumer protocol's only request, and that protocol's check of
 * commits. */
#pragma once

#include "model/broker/kip848/state.h"

/* Takes over the request (GroupMetadataManager.consumerGroupHeartbeat). */
void kip848_heartbeat(Kip848Group *group, Exchange *exchange);

/* The error with which a commit is refused, or ERROR_NONE. A commit does not renew the session. */
KafkaError kip848_admit_commit(const Kip848Group *group, const Exchange *commit);

/* Whether the target is up to date, and this member has all of it and knows its epoch. */
bool kip848_is_stable_member(const Kip848Group *group, Identity identity);

/* Sends the reply once what the request changed is in the log, or with an error if that write times out. */
void kip848_reply_after_write(const Kip848Group *group, Exchange *exchange);
