/* Tells a capacity review: the answer first, then pods against traffic, the cost, and the assumptions. */
#pragma once

#include "report/study_report.h"
#include "study/capacity/review.h"

/* Fills in the report, and saves its files in `out` unless that is NULL. */
bool capacity_report(StudyReport *report, OutDir *out, const CapacityReview *review, const View *view,
                     bool is_interrupted, GError **error);
