/* A capacity review for programs: its JSON, and the scenarios that replay its conditions. */
#pragma once

#include "report/study_report.h"
#include "study/capacity/review.h"

void capacity_add_json(cJSON *json, const CapacityReview *review, const View *view);

/* Saves condition-NAME.json for each condition that was played at the chosen size, and lists the commands
 * that play them in the HTML. */
bool capacity_save_conditions(OutDir *out, Page *page, const CapacityReview *review, GError **error);

/* The lowest of the shares that the fresh runs of each condition prove. The size must be confirmed. */
double capacity_proven_share(const CapacityReview *review);
