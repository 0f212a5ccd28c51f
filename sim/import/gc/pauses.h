/* Turns logged pauses into distributions for planning, or into the very events for a post-mortem. */
#pragma once

#include "import/core/types.h"

/* Reads all GC logs of the import together, as --gc says. */
bool gc_read_files(Import *import, GError **error);
