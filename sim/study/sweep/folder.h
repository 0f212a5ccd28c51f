/* A sweep's folder: claiming it, and resuming in it. */
#pragma once

#include "study/sweep/runs_file.h"

/* Finds how far the sweep has come in `folder`, which has a sweep.json, and locks its runs.csv without
 * changing it. `header` is that of the rows to come. Another sweep is refused. A finished sweep of another
 * release is taken as it is, and a sweep that has begun sets `sweep->version` and `sweep->played_for`. */
RunsFile *folder_claim(Sweep *sweep, const char *folder, const char *header, GError **error);

/* Plays the runs that the file lacks, and appends each as it ends. */
bool folder_complete(RunsFile *runs, const Runner *runner, GError **error);
