/* The explorer's panels of curves, and the labels of what was played. */
#pragma once

#include "report/explore/data.h"

#include <cJSON.h>

/* Adds "at", "curves" and "marks". A result without accounts has no curves. */
void explorer_add_curves(cJSON *json, const ShownRun *run, int halvings);
