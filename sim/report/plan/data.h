/* A plan as JSON and CSV. */
#pragma once

#include "report/study_report.h"
#include "study/plan/plan.h"

void plan_add_json(cJSON *json, const Plan *plan, const View *view);

/* Returns the text of values.csv. */
char *plan_csv(const Plan *plan);
