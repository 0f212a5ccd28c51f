/* Searches for the candidate that is nearest to what was measured. */
#pragma once

#include "study/calibrate/candidates.h"

/* Searches one unknown from end to end, with the others as in `start`. Returns the best that it met. */
const FitCandidate *descent_along(Fitting *fitting, const FitCandidate *start, int unknown);

/* Moves the unknowns together for at most so many steps, but for the `held` one, which may be -1. It finds
 * only the nearest minimum. */
const FitCandidate *descent_together(Fitting *fitting, const FitCandidate *start, int held, int steps);
