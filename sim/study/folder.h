/* A sweep's folder: claiming it, and resuming in it. */
#pragma once

#include "study/runs_file.h"

/* Starts the sweep in `folder`, or finds how far it has come there. Anything else in the folder's runs.csv is
 * refused. A finished sweep of another release is taken as it is, and sets `sweep->version`. */
RunsFile *folder_claim(Sweep *sweep, const char *folder, GError **error);

/* The same, for rows that another release may have written. */
RunsFile *folder_claim_with_header(Sweep *sweep, const char *folder, const char *header, GError **error);

/* Plays what is missing. */
bool folder_complete(RunsFile *runs, const Runner *runner, GError **error);
