/* From a whole sweep's runs to its report, which is how both sweep and merge end. */
#pragma once

#include "cli/command.h"
#include "report/out/dir.h"
#include "study/sweep/sweep.h"

/* Hands every run of the sweep to `sink`, in order. */
typedef bool (*RunFeed)(void *source, OutcomeSink sink, void *context, GError **error);

/* Prints the report, and saves it if there is an `out`. `runner` plays those runs again that are too close to
 * a new target; if it is NULL, the report says that there are some. */
ExitStatus sweep_deliver(const Sweep *sweep, RunFeed feed, void *source, OutDir *out, const Runner *runner,
                         bool as_json, GError **error);
