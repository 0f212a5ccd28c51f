/* Reads a topic's "weights", which say how its records are shared among its partitions. */
#pragma once

#include "scenario/json/node.h"

/* `traffic` must have all the sizes that the events give the topic. */
void read_weights(const Node *node, Traffic *traffic);
