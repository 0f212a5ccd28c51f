/* Runs that are played once more to be shown in a report, with their timeline and their messages. */
#pragma once

#include "report/explore/watched_run.h"
#include "run/targets.h"
#include "study/compare/compare.h"

/* The runs of one page share its room for messages. The caller frees the run with watched_run_free. */
WatchedRun *cli_play_watched(const Scenario *scenario, uint64_t seed, bool exact, Targets targets,
                             int runs_on_page);

/* Returns a GPtrArray of WatchedRun: each case's first run. */
GPtrArray *cli_play_cases(const Comparison *comparison, bool exact);
