/* The patterns that the coordinator matches against the cluster's topics (maybeUpdateRegularExpressions).
 *
 * It matches all the patterns of a group together, on another thread, when a heartbeat finds one that is new
 * or finds that a topic has been created. It does not do so within 10 s of the last time. The result raises
 * the group's epoch if any match has changed, so it reaches the members from the next heartbeat on. */
#pragma once

#include "model/broker/kip848/state.h"

/* What a member that joins with `asked` is subscribed to. A pattern that the group has not matched yet stands
 * for no topic. The caller owns the result. */
Subscription *patterns_admit(Kip848Member *member, Subscription *asked);

/* This follows each heartbeat that the coordinator has answered. */
void patterns_match_if_due(Kip848Group *group);
