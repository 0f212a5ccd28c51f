/* Reads an entry's autoscaler. */
#pragma once

#include "scenario/json/node.h"

/* NULL where the entry has none. The entry's `spec` must have been read. */
const AutoscaleSpec *read_autoscale(const Node *node, const EntrySpec *entry);

/* The most pods that the entry's autoscaler can ask for. */
int autoscale_most_pods(const Scenario *scenario, const EntrySpec *entry, bool topics_may_change);
