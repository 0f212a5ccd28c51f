/* Sessions: what keeps a member in the group, and how it goes. A request that is rejected renews no
 * session. */
#pragma once

#include "model/broker/classic/state.h"

/* These two take over the request, and answer it at once. */
void classic_heartbeat(ClassicGroup *group, Exchange *exchange);
void classic_leave(ClassicGroup *group, Exchange *exchange);

/* The error with which a commit is refused, or ERROR_NONE. A commit that is admitted renews the session. */
KafkaError classic_admit_commit(ClassicGroup *group, Identity identity);

/* A member of the present generation may also commit while the group waits for its members to join. */
bool classic_accepts_commits(const ClassicGroup *group, Identity identity);

/* Whether the group is stable, and this is a member of its present generation. */
bool classic_is_stable_member(const ClassicGroup *group, Identity identity);

/* The function of a member's `session` timer. */
void classic_expire_session(void *owner);
