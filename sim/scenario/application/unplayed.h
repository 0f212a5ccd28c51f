/* Warns of the keys that are read, and that no loop plays yet. */
#pragma once

#include "scenario/json/node.h"

void warn_of_unplayed_keys(const Node *root);
