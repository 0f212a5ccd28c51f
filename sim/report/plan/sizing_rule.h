/* What pencil and paper would have said, beside a plan's answer. */
#pragma once

#include "report/study_report.h"
#include "study/plan/plan.h"

/* It tells nothing unless a rule applies to the key. */
void plan_tell_sizing_rule(StudyReport *report, const Plan *plan);
