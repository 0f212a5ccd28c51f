/* A skip from its beginning to its end. The client's part in it is in model/client/skip.h. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* Begins a skip that lasts until `until` at the most, just before a poll. It does not if the sample is too
 * small, or if the coordinator would not accept the commits that would be left out. */
void skipping_try_to_begin(FastForward *forward, Micros oldest_wait, Micros until);

/* Asserts the assumptions, and reports the records that the skip has passed by now. */
void skipping_settle(FastForward *forward, Assumption ended);

/* Prepares for the end of a skip that nothing has interrupted. */
void skipping_reach_planned_end(FastForward *forward);

/* Settles, and lets the poll go on fetching from the positions that the skip has come to. */
void skipping_end(FastForward *forward, Assumption ended);
