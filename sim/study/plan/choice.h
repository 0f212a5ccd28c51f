/* Which of the passing values to recommend. The advice rests on the scenario's own value and on where values
 * begin to fail, never on the ends of the range. Where an end gets in the way, the advice says so. */
#pragma once

#include "study/plan/plan.h"

/* Returns the advice that follows from what has been played so far. Its value may not have been tried yet. */
Advice plan_advise(const Plan *plan);

/* Returns the trial that came nearest to passing. There must be at least one. */
const Trial *plan_nearest_miss(const Plan *plan, const GArray *trials);
