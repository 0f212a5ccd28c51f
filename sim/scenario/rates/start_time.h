/* Reads when a run begins by the clock. */
#pragma once

#include "scenario/json/node.h"

/* The scenario's own "start_time" holds, and otherwise that of its curves, if they agree on one. */
void read_start_time(const Node *root);
