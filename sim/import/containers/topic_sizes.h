/* The topics that files create, with their partitions. A cluster has many topics, so one of these counts only
 * if some other file says that the consumer reads it. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

/* A later size of a topic replaces an earlier one. `name` is as the file has it, and `origin` is the field
 * that holds the number. */
void topic_size_declare(Import *import, const char *name, int partitions, Origin origin);

/* States the partitions of the consumer's topics. Call it once all files have been read. */
void topic_sizes_apply(Import *import);
