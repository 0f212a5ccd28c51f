/* Reads "assumed", the marks on values that are guesses. */
#pragma once

#include "scenario/json/node.h"

/* Warns of the values that are still assumed. */
void read_assumed(const Node *marks);
