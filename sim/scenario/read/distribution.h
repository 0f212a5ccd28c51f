/* Reads a time that may vary. */
#pragma once

#include "scenario/json/node.h"

/* The node is a duration, or an object that names a distribution. If it is absent, its row gives a
 * constant. */
Distribution read_distribution(const Node *node);
