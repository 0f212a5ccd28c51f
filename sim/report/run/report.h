/* One run's page: the verdict, the timeline, the story and every metric. */
#pragma once

#include "report/page/page.h"
#include "report/run/checks.h"

/* Also writes series.csv, and draws the timeline. */
bool run_report(Page *page, OutDir *out, const Scenario *scenario, const RunResult *result,
                const GArray *checks, GError **error);
