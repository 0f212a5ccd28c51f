/* The words that the parts of a replay's report share. */
#pragma once

#include "study/replay/cures.h"

/* Its word in JSON, such as "long-record"; NULL for WAY_COUNT. */
const char *way_name(FaultWay way);

/* A noun that follows "it was", such as "one long record". */
const char *way_noun(FaultWay way);

/* Returns a new text such as "a, b or c". */
char *phrases_join(const GPtrArray *phrases, const char *last_word);
