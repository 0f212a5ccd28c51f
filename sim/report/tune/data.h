/* What `tune --json` prints. */
#pragma once

#include "study/tune/tune.h"

void tune_add_json(cJSON *json, const Tune *tune);
