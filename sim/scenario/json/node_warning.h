/* Warnings that callers tell apart by their kind. */
#pragma once

#include "scenario/json/node.h"

/* Adds a warning with the node's path before it, and records its kind for scenario_warnings_of. */
void node_warn_as(const Node *node, WarningKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
