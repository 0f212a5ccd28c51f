/* A run told on one screen: the verdict, each episode with its cause and cost, the errors seen, the totals.
 * It is told from the result alone, and says nothing that the result does not know. The caller frees every
 * text. */
#pragma once

#include "observe/judge/checks.h"

/* `checks` is a GArray of Check, which may be empty. */
char *story_tell(const RunResult *result, const GArray *checks);

/* One episode with its cause and its cost, as a paragraph that is not wrapped. */
char *story_episode(const Lineup *lineup, const Episode *episode);

/* The gravest finding, in one line. */
char *story_headline(const RunResult *result);
