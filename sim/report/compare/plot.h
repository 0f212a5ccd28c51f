/* A comparison's pictures: a bar for each case's mean, and each case's first run. */
#pragma once

#include "report/study_report.h"
#include "study/compare/compare.h"

/* Each of these draws in `out`, and puts the pictures on the page. `timelines` has a WatchedRun for each
 * case.
 */
bool compare_plot_means(OutDir *out, Page *page, const char *name, const char *title,
                        const Comparison *comparison, const View *view, GError **error);
bool compare_plot_timelines(OutDir *out, Page *page, const Comparison *comparison, const GPtrArray *timelines,
                            GError **error);

/* The id in the page of that case's first run. */
Text compare_anchor(int number);
