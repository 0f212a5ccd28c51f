/* What was played, in the scenario's own words. */
#pragma once

#include "observe/result.h"

/* A new label such as "crash app-1" or "slow db ×5". */
char *story_mark(const Lineup *lineup, const Mark *mark);

/* "What was played". It names every kind of mark, and each mark where there are few. */
void story_append_marks(GString *out, const RunResult *result);
