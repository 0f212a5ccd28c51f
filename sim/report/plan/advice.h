/* A plan's answer in a few sentences, with all that it does not show. */
#pragma once

#include "report/study_report.h"
#include "study/plan/plan.h"

/* Returns the headline. */
char *plan_describe_advice(const Plan *plan);

/* Returns the caveats of every trial, and those of the search as a whole. */
Caveats *plan_caveats(const Plan *plan);

/* Counts the processes of every entry at the advised value. */
int plan_total_processes(const Plan *plan);

/* Returns the least share of passing runs that the search's runs and the fresh ones together allow. */
double plan_share_at_least(const Trial *trial);
