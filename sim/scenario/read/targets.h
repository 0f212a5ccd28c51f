/* The consumers that a name or a spec stands for. */
#pragma once

#include "scenario/json/node.h"

/* A run of consumers of one entry: all of them, those of one process, or a single thread. */
typedef struct Target {
    const EntrySpec *entry;
    int first_consumer;
    int consumer_count;
} Target;

/* Calls `visit` for each entry, and for each event whose `set` makes a spec of its own. The events must have
 * been read. */
typedef void (*SpecVisitor)(const Node *place, const ConsumerSpec *spec, Target target, void *context);
void visit_consumer_specs(const Node *root, SpecVisitor visit, void *context);
