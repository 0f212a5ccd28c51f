/* One run's page: the verdict, the timeline, the story and every metric. */
#pragma once

#include "observe/judge/checks.h"
#include "report/explore/data.h"
#include "report/page/page.h"

/* Fills the page, writes series.csv and draws the timeline. */
bool run_report(Page *page, OutDir *out, const ShownRun *run, GError **error);
