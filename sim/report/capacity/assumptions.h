/* What a capacity review rests on, and which of that is only a guess. */
#pragma once

#include "report/study_report.h"
#include "study/capacity/review.h"

/* Adds the section to the page, and "assumptions" to the JSON. The terminal gets only the guesses. */
void assumptions_tell(StudyReport *report, const CapacityReview *review);

/* Returns the guesses that decide the answer, as in "rate and processing"; NULL if there are none. */
char *assumptions_that_decide(const SizedService *service);
