/* Tries the fixes that the rules have proposed. No fix is offered before it has been simulated.
 *
 * A fix must first help by its finding's own test (fix_test.h). Then the whole check is made again with it,
 * as the user would with --set, and must show that finding gone, no new one, and no run that is worse. Where
 * every fix that helps brings a new finding, it is tried together with that finding's fix. */
#pragma once

#include "study/check/check.h"

/* Gives each finding the first of its fixes that holds up, and drops the suspicions that no fix confirms. */
void check_try_fixes(ServiceCheck *check);

/* Whether the finding would be reported. For a suspicion, this has to try its fixes. */
bool finding_stands(const ServiceCheck *check, const Finding *finding);

/* Proposes for a finding of `check` the fix that helps its twin in `after`, if there is one. */
void adopt_fix(ServiceCheck *check, Finding *finding, const ServiceCheck *after, const Finding *twin);
