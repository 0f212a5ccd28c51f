/* A skip from its beginning to its end. The client's part in it is in model/client/skip.h. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* Whether a skip can rest on the thread's sample, as far as that has come. */
bool skipping_has_enough_sample(const FastForward *forward);

/* Begins a skip that lasts until `until` at the most, just before a poll, unless the coordinator would not
 * accept the commits that would be left out. There must be enough of a sample. */
void skipping_try_to_begin(FastForward *forward, Micros oldest_wait, Micros until);

/* Asserts the assumptions, and reports the records that the skip has passed by now. */
void skipping_settle(FastForward *forward, Assumption ended);

/* Prepares for the end of a skip that nothing has interrupted. */
void skipping_reach_planned_end(FastForward *forward);

/* Settles, and lets the poll go on fetching from the positions that the skip has come to. */
void skipping_end(FastForward *forward, Assumption ended);
