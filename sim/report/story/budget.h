/* The story's section on the error budget. */
#pragma once

#include "engine/units.h"
#include "observe/result.h"

/* The strictest share of late records that `checks`, an array of Check, allow on that metric; or NaN. */
double story_allowed_share(const GArray *checks, Metric metric);

/* A share as a percentage, with the digits that tell it from 0 and from 100%. */
Text story_percent(double share);

/* Appends nothing if the run has no deadline. */
void story_append_budget(GString *out, const RunResult *result, const GArray *checks);
