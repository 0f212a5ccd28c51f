/* Holds the findings to the verdicts of the runs. What is grave in the run as written is an error: it is
 * attributed to the finding that explains it, or else told by itself. */
#pragma once

#include "study/check/check.h"

/* The finding that explains a run's having that verdict; NULL if there is none. */
Finding *verdict_cause(const ServiceCheck *check, VerdictCode code);

/* A verdict that is attributed to some finding may outlast that finding's fix, and then comes up as a
 * `finding` of its own. This tells whether `check`, which is without the fix, had that verdict all along. */
bool verdict_was_masked(const ServiceCheck *check, const Finding *finding);

/* Adds to `check` the findings of `after` whose verdicts it had all along. */
void report_masked_verdicts(ServiceCheck *check, const ServiceCheck *after);
