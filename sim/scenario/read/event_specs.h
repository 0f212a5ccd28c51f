/* Reads the consumers that events start. A start's `set` holds for that process alone, and a deploy's stays
 * for later events. */
#pragma once

#include "scenario/json/node.h"

/* Gives each start and deploy the consumer that its `set` describes. The scenario's events must be in order
 * of time. */
void read_event_specs(const Node *events, const Node *consumers);
