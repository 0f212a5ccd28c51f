/* Finds which of the topics in a group's tables it still reads. */
#pragma once

#include "import/core/types.h"
#include "import/describe/rows.h"

/* Takes out the rows of topics that the group is shown to have stopped reading. */
void describe_drop_abandoned_topics(Import *import, GArray *rows);

/* The row's topic, or "this topic" if a note may not show its name. */
const char *describe_topic_name(Import *import, const DescribeRow *row);
