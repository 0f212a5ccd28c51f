/* Works out a group's pods and threads from the members in its tables. */
#pragma once

#include "import/core/types.h"

/* States the pods and threads, and what else the members show. The rows are those of one group, whose topics
 * have been stated. */
void describe_take_members(Import *import, const GArray *rows);
