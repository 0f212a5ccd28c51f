/* A run's results as JSON and CSV. */
#pragma once

#include "report/run/checks.h"
#include "scenario/document.h"

enum { SUMMARY_FORMAT = 1 };

cJSON *summary_json(const Scenario *scenario, const RunResult *result, const GArray *checks);
char *summary_series_csv(const RunResult *result);

/* Indented with spaces, with a line break at the end. */
char *json_format(const cJSON *json);

cJSON *json_partition_names(const Scenario *scenario, const PartitionList *partitions);
