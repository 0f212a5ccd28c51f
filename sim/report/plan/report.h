/* What a plan found. */
#pragma once

#include "report/findings.h"
#include "study/plan/plan.h"

/* `out` may be NULL. */
bool plan_report(Findings *findings, OutDir *out, const Plan *plan, const View *view, GError **error);
