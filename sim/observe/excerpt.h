/* Observes a stretch of a trace as if it were a whole run, beside the observer of all of it. All that comes
 * before the stretch is its warm-up. So its metrics are those of the stretch, and its lists have room for it
 * however much came before. */
#pragma once

#include "observe/result.h"

typedef struct Excerpt Excerpt;

/* It takes the lineup over, which is a copy of the whole run's. */
Excerpt *excerpt_new(Lineup *lineup, Micros from, Micros until);

/* Takes what an observer takes, from time 0 on. */
void excerpt_event(Excerpt *excerpt, const TraceEvent *event);

/* Records of the group were processed again at `now`, other than by a second owner. */
void excerpt_note_repeats(Excerpt *excerpt, int group, double repeats, Micros now);

/* Returns a result without accounts, and frees the excerpt. */
RunResult *excerpt_finish(Excerpt *excerpt);
