/* The columns that describe one run in a runs.csv. A column keeps its place from release to release. */
#pragma once

#include "study/outcome.h"

typedef enum RunColumnKind {
    COLUMN_UNKNOWN,
    COLUMN_METRIC,
    COLUMN_JUDGED,
    COLUMN_STATUS,
    COLUMN_REFUSAL,
    COLUMN_FULLEST_BATCH,
    COLUMN_CAVEATS,
    COLUMN_VERDICT,
} RunColumnKind;

typedef struct RunColumn {
    RunColumnKind kind;
    Metric metric;
} RunColumn;

enum {
    JUDGED_COUNT = METRIC_LATENCY_MAX_S - METRIC_LATENCY_P50_S + 1,
    STATUS_COLUMNS = 2 + JUDGED_COUNT,
    VERDICT_COLUMNS = COLUMN_VERDICT - COLUMN_FULLEST_BATCH + 1,
    RUN_COLUMN_COUNT = METRIC_COUNT + STATUS_COLUMNS + VERDICT_COLUMNS
};

/* `place` counts from 0 to RUN_COLUMN_COUNT - 1. */
RunColumn run_column_at(int place);

/* Returns the name in the header, for the caller to free. */
char *run_column_name(RunColumn column);

/* These append the names of the columns, and one run's cells. */
void csv_outcome_header(GString *row);
void csv_outcome(GString *row, const Outcome *outcome);
