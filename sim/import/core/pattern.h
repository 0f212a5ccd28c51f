/* A subscription by pattern. A scenario's pattern must match one of its topics, so this also finds those. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

/* Records that the consumer reads the topics whose whole names match. `text` is not known to be safe to show.
 */
void pattern_subscribe(Import *import, const char *text, Origin origin);

/* Call it when all files are read. It adds the topics that the files create and the pattern matches, or else
 * one that stands for them. A pattern that cannot be taken gets a warning. */
bool pattern_settle(Import *import, GError **error);
