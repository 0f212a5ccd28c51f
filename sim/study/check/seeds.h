/* A check judges each drill by one seed. A drill that had a close race is played with further seeds, to count
 * how often each outcome occurs. */
#pragma once

#include "study/check/check.h"

/* Fills in the `outcomes` of the check's runs, and raises a finding where another seed does worse. It has a
 * budget of its own, and comes last. */
void check_other_seeds(ServiceCheck *check);
