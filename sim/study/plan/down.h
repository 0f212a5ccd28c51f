/* What a group of the sought size does when it loses a process. The process must be one that would otherwise
 * be running, or the loss tests nothing. */
#pragma once

#include "study/plan/plan.h"

/* Returns the consumer entry whose `count` is sought, which for a bare key is the first. */
const EntrySpec *plan_entry(const Plan *plan);

/* Plays each value that is new with one process down. Of several entries that may lose it, the worst counts.
 */
bool plan_play_one_down(Plan *plan, GError **error);

/* Plays the advised value with one process down on fresh seeds, which may refute that trial. */
bool plan_recheck_one_down(Plan *plan, GError **error);

/* Plays the advised value with a process killed in mid-run, and fills in `crash` and `crash_at`. */
bool plan_play_crash(Plan *plan, GError **error);
