/* Whether an autoscaler keeps changing its mind. */
#pragma once

#include "observe/result.h"

/* How often the first entry that flaps shrank and grew again, and which it is; 0 if none does. */
int flapping_turns(const Scenario *scenario, const RunResult *result, int *entry);
