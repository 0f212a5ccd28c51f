/* Reads the cluster, and checks that it can serve every consumer. */
#pragma once

#include "scenario/json/node.h"

/* The consumers and the events must have been read. */
void read_cluster(const Node *node);
