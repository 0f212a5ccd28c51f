/* A deploy or a change of size, told as one episode with its total cost. */
#pragma once

#include "observe/result.h"

/* Adds a Passage for each operation, or for each run of like ones. */
void story_add_operations(GArray *passages, const RunResult *result);

/* Whether each episode of a deploy or a scaling is told by itself, with its cost, as in a window. */
bool story_tells_episodes_apart(const RunResult *result);
