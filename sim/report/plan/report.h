/* What a plan found. */
#pragma once

#include "report/study_report.h"
#include "study/plan/plan.h"

/* `out` may be NULL. */
bool plan_report(StudyReport *report, OutDir *out, const Plan *plan, const View *view, GError **error);
