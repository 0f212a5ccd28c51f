/* Says where a client library's own ways explain an episode. */
#pragma once

#include "observe/episode.h"
#include "trace/lineup.h"

/* Appends whole sentences, each after a blank, or nothing. */
void story_append_habits(GString *text, const Lineup *lineup, const Episode *episode);
