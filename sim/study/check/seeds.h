/* A check judges each drill by one seed. A drill that had a close race is played with further seeds, to count
 * how often each outcome occurs. */
#pragma once

#include "study/check/check.h"

/* Fills in the `outcomes` of the check's runs, and raises a finding where another seed does worse. It has a
 * budget of its own, and comes last. */
void check_other_seeds(ServiceCheck *check);

/* Plays the other seeds of `fixed`, which is the service with the fix of `finding`. If one does worse,
 * check_other_seeds tells of that too. This also has a budget of its own, and is done for a few fixes only.
 */
void check_other_seeds_of_fix(ServiceCheck *check, ServiceCheck *fixed, const Finding *finding);
