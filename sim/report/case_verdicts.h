/* The judge's verdicts on the runs of one case or point, as compare and sweep show them. */
#pragma once

#include "report/findings.h"
#include "study/compare/compare.h"

/* The gravest: "FLAPPING", or "LOST in 3 of 20" if the other runs came to less; "-" if no run has one. */
Text verdicts_in_brief(const Summary *summary);

/* Whether a verdict needs telling beside "keeps up" or "passes". */
static inline bool verdict_is_notable(VerdictCode code)
{
    return code < VERDICT_NO_LASTING_HARM;
}

/* A sentence and a space for each such verdict, as in `FLAPPING: "a", "b" (3 of 20 runs). ` */
char *verdicts_of_cases(const Comparison *comparison);
