/* Finds the consumer entries that poll alike, such as the groups of one application that serve a topic each.
 * Fast-forward lets them share a sample, as it does the consumers of one entry. */
#pragma once

#include "scenario/json/node.h"

/* Returns a text that is the same for two entries only if their polls go alike at the same rate. It is NULL
 * for an entry that is to be taken for no other. `spec` was read from `entry`. */
char *likeness_of_entry(const Node *entry, const ConsumerSpec *spec);
