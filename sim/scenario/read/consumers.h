/* Expands the consumer entries into processes and their threads, each with a name of its own. */
#pragma once

#include "scenario/json/node.h"

/* The topics must have been read. It looks ahead at `events` for the pods that they can start. */
void read_consumers(const Node *consumers, const Node *events);
