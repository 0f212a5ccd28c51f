/* Reads what a consumer subscribes to: a list of topics, or a pattern. */
#pragma once

#include "scenario/json/node.h"

/* The spec has its client and its settings, and the scenario its topics. */
void read_subscription(const Node *entry, ConsumerSpec *spec);

/* Refuses a consumer that subscribes by name to a topic that does not exist yet. The events have been read.
 */
void check_subscriptions(const Node *root);
