/* Why an episode began, and why it took as long as it did. The caller frees every text. */
#pragma once

#include "observe/episode.h"
#include "trace/lineup.h"

/* A sentence without its full stop, which leads from the root cause to the episode. */
char *story_cause(const Lineup *lineup, const Episode *episode);

/* What follows "waiting for"; NULL if the rebalance did not wait, or it is not known for what. */
char *story_wait(const Lineup *lineup, const Episode *episode);
