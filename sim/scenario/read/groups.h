/* Finds the groups that the consumers name, and the partitions that each reads. */
#pragma once

#include "scenario/json/node.h"

/* The events must have been read, and the partitions numbered. */
void form_groups(const Node *root);
