/* What pencil and paper would have said, beside a plan's answer. */
#pragma once

#include "report/findings.h"
#include "study/plan/plan.h"

/* It tells nothing unless a rule applies to the key. */
void plan_tell_sizing_rule(Findings *findings, const Plan *plan);
