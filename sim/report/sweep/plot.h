/* A sweep's pictures: lines for one key, a heat map for two, and small multiples beyond. */
#pragma once

#include "report/study_report.h"
#include "study/sweep/points.h"

/* Draws the pictures in `out`, and puts them on the page. */
bool sweep_plot_write(OutDir *out, Page *page, const Points *points, const View *view, GError **error);
