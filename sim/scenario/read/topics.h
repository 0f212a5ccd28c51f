/* Reads the topics, and numbers their partitions. */
#pragma once

#include "scenario/json/node.h"

/* Fills the scenario's topics, sorted by name. */
void read_topics(const Node *topics);

/* The number of the topic that the node names. An unknown name is refused, and gives 0. */
int read_topic_name(const Node *node);

/* Gives each partition its id, and reads the weights and poison records. The events must have been read, as
 * they may add partitions. */
void number_partitions(const Node *topics);
