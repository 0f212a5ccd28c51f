/* Findings for a run as written that ends behind, though the group has the capacity for its traffic. */
#pragma once

#include "study/check/check.h"

/* The run must be one that drill_run_is_catching_up. */
void report_catching_up(ServiceCheck *check, const DrillRun *own);

/* Reports each autoscaler that keeps the group behind. False if there is none. */
bool report_lagging_autoscaler(ServiceCheck *check, const DrillRun *own);
