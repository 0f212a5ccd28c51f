/* The folder of --out as sweep and merge take it: before the first run is saved there, it is checked, and it
 * gets a sweep.json in the place of whatever another command had saved. */
#pragma once

#include "report/out/dir.h"
#include "study/sweep/runs_file.h"

/* Takes the folder, with a message for Ctrl-C that says how to resume. */
OutDir *sweep_open_out(const char *path, GError **error);

/* Returns the folder's runs.csv, ready for the rows that are missing, which have the columns of `header`. */
RunsFile *sweep_claim_out(Sweep *sweep, OutDir *out, const char *header, GError **error);
