/* Failed attempts and shared dependencies, in words. */
#pragma once

#include "observe/result.h"

/* Adds a Passage for each cause of failures, and for what befell each dependency. */
void story_add_failures(GArray *passages, const RunResult *result);

/* Why attempts failed, as a clause that begins with "because" or a phrase such as "at random". */
const char *story_failure_cause(TraceCause cause);

/* Returns a new text, such as "the record at offset 12 of orders-0". */
char *story_record(const Lineup *lineup, int partition, int64_t offset);

/* Returns a new text, such as "db (10 calls at once, 5 ms each, so at most 2,000 a second)". */
char *story_dependency_capacity(const LineupDependency *dependency);
