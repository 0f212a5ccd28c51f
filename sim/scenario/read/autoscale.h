/* Reads an entry's autoscaler, for pods.c. */
#pragma once

#include "scenario/read/read.h"

/* NULL where the entry has none. The entry's `spec` must have been read. */
const AutoscaleSpec *read_autoscale(const Node *node, const EntrySpec *entry);

/* The most pods that the entry's autoscaler can ask for. */
int autoscale_most_pods(const Scenario *scenario, const EntrySpec *entry, bool topics_may_change);

/* Refuses a duration outside the bounds. */
Micros read_duration_within(const Node *node, Micros least, Micros greatest);
