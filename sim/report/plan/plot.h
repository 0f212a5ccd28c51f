/* A plan's picture has for each metric the curve, the target, the ranges that pass and the chosen value. */
#pragma once

#include "report/study_report.h"
#include "study/plan/plan.h"

/* Draws the picture in `out`, and puts it on the page. */
bool plan_plot_write(OutDir *out, Page *page, const Plan *plan, const View *view, const char *title,
                     GError **error);
