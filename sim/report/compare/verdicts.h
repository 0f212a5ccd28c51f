/* The judge's verdicts on the cases of a comparison. */
#pragma once

#include "report/study_report.h"
#include "study/compare/compare.h"

/* Returns a sentence and a space for each notable verdict, as in `FLAPPING: "a", "b" (3 of 20 runs). ` */
char *verdicts_of_cases(const Comparison *comparison);
