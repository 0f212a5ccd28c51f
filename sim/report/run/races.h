/* Tells of the races that decide a run's outcome, and of what their other side gives. */
#pragma once

#include "observe/deciding_races.h"
#include "scenario/json/json.h"

/* Returns a paragraph on each race, in an array that owns them. */
GPtrArray *races_tell(const RunResult *result, const RaceFindings *findings);

/* Adds `races` and `races_unplayed` to a run's summary. */
void races_add_json(cJSON *summary, const RunResult *result, const RaceFindings *findings);
