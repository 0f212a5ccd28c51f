/* One run's page: the verdict, the timeline, the story and every metric. */
#pragma once

#include "observe/judge/checks.h"
#include "report/page/page.h"

/* Fills the page, writes series.csv and draws the timeline. The result must have a timeline. */
bool run_report(Page *page, OutDir *out, const RunResult *result, const GArray *checks, GError **error);
