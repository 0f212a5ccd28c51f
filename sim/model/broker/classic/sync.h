/* SyncGroup: the leader's assignment is written to the log, and only then handed out
 * (GroupCoordinator.doSyncGroup). */
#pragma once

#include "model/broker/classic/state.h"

/* Takes over the request, and either answers it or parks it until the assignment is written. */
void classic_sync(ClassicGroup *group, Exchange *exchange);

/* The functions of the group's `sync_timer` and `write_timer`. */
void classic_expire_syncs(void *owner);
void classic_finish_write(void *owner);
