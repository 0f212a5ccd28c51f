/* JoinGroup: who is let in, under which id, and whether that starts a rebalance
 * (GroupCoordinator.handleJoinGroup). */
#pragma once

#include "model/broker/classic/state.h"

/* Takes over the request, and either answers it or parks it until the join phase ends. */
void classic_join(ClassicGroup *group, Exchange *exchange);
