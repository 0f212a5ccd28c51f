/* The picture of one run: generations, consumers, partitions and lag on one time axis. */
#pragma once

#include "observe/result.h"
#include "report/out_dir.h"

/* `result` has a timeline. The plot reads series.csv, which must be written first. */
bool timeline_plot_write(OutDir *out, const Scenario *scenario, const RunResult *result, GError **error);
