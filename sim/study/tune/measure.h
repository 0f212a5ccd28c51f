/* The figures of a tune's answer. Of many settings that are tried, some win by luck, and a search prefers
 * just those. So every figure that is reported comes from seeds that the search has not seen. */
#pragma once

#include "study/tune/tune.h"

/* Makes that position the advice, with the figures of the runs that the pool has. */
void tune_take_answer(Tune *tune, CandidatePool *pool, const Position *at);

/* Plays the search's best on fresh seeds, and makes it the answer if it wins there, or else the start. It
 * then measures each change and the runners-up. It fails if the runner is stopped, or the scenario cannot be
 * played. */
bool tune_measure(Tune *tune, const Runner *runner, GError **error);
