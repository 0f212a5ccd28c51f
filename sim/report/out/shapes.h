/* What the files that rebalsim saves look like, each taken by itself. */
#pragma once

#include <stdbool.h>

/* Whether it is a regular file that begins, goes on and ends as rebalsim's file of that name does. A scenario
 * has no such shape, since the user's own look the same. */
bool out_file_has_shape(const char *folder, const char *name);
