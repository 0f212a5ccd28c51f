/* A run's results as JSON and CSV. */
#pragma once

#include "observe/judge/checks.h"
#include "scenario/document.h"

enum { SUMMARY_FORMAT = 1 };

/* What `run --json` prints. `checks` is a GArray of Check. The caller frees it. */
cJSON *summary_json(const Scenario *scenario, const RunResult *result, const GArray *checks);

/* The text of series.csv. The caller frees it. */
char *summary_series_csv(const RunResult *result);
