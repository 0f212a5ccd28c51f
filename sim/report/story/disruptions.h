/* Tells of lost machines, rolling restarts of the brokers and the halts of a deploy. What each did to a group
 * is told in that group's episodes. */
#pragma once

#include "observe/result.h"

/* Appends to an array of Passage. */
void story_add_disruptions(GArray *passages, const RunResult *result);
