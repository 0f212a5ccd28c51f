/* Findings that a graver trouble masks: a missing readiness probe costs little in a group that is livelocked.
 * Such a finding shows once the graver one is mended, and is no fault of that fix. So it does not count
 * against the fix, and is reported from the start. */
#pragma once

#include "study/check/check.h"

/* `finding` is one that the service has only with these edits. */
bool finding_was_masked(const ServiceCheck *check, const Finding *finding, const Overrides *edits);

/* Adds to `check` the masked findings of `after`, which is the service with the edits. `fixed` is the finding
 * that they mend, or NULL if they are the fixes of several. */
void report_masked_by_fix(ServiceCheck *check, const ServiceCheck *after, const Overrides *edits,
                          const Finding *fixed);

/* Adds the masked findings that show only with all the offered fixes together. */
void report_masked_by_all_fixes(ServiceCheck *check);
