/* Works out a group's topics, members, backlog and rates from snapshots of kafka-consumer-groups
 * --describe. */
#pragma once

#include "import/core/types.h"

/* Reads all such tables of the import together. */
bool describe_read_files(Import *import, GError **error);
