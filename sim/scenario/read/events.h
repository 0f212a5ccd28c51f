/* Reads the events, with their repeats written out. */
#pragma once

#include "scenario/json/node.h"

/* Leaves the events in order of time, and adds to each topic the sizes to which it grows. The consumers must
 * have been read. */
void read_events(const Node *events, const Node *consumers);
