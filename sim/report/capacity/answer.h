/* The first section of a capacity review: the number to use, how sure it is, and what each condition needs.
 */
#pragma once

#include "report/study_report.h"
#include "study/capacity/review.h"

void capacity_tell_answer(StudyReport *report, const CapacityReview *review, const View *view,
                          bool is_interrupted);
