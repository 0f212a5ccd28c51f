/* Reads the dependencies that consumers share, and the keys that name one. */
#pragma once

#include "scenario/json/node.h"

void read_dependencies(const Node *dependencies);

/* NULL if the scenario has none of that name. */
const DependencySpec *find_dependency(const Scenario *scenario, const char *name);

/* Returns NULL for an absent node, and refuses a name that no dependency has. */
const DependencySpec *read_dependency_name(const Node *node);

/* Refuses a dependency that has a consumer's name, and warns of one that nobody calls. The consumers and the
 * events have been read. */
void check_dependencies(const Node *root);
