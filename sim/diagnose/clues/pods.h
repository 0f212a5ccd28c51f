/* Works out which streams one pod wrote, what to call it, and which client it runs. */
#pragma once

#include "diagnose/clues/evidence.h"

/* The clocks must have been aligned. It drops lines that were saved twice, moves into each pod what belongs
 * to no group, and leaves the other clues in order of time. They must not move after this. */
void pods_identify(LogEvidence *evidence);

/* How many of its moments come before `time`. */
guint pod_count_lines_before(const LogPod *pod, Micros time);

/* The last moment before `time` at which the pod wrote a line, and the first at or after it; or NEVER. */
Micros pod_line_before(const LogPod *pod, Micros time);
Micros pod_line_from(const LogPod *pod, Micros time);

static inline bool clue_is_pods(const Clue *clue)
{
    return clue->kind == CLUE_VERSION || clue->kind == CLUE_GC_PAUSE || clue->kind == CLUE_DIED ||
           clue->kind == CLUE_RETRYING || (clue->kind == CLUE_CONFIG && clue->family == NULL);
}
