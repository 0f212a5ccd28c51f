/* Finds the consumers that the table of frameworks sees in the files, and takes one of them. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* Tries either the conventions or the other rows. If one has consumers, it lists them in the import, takes
 * the one that --group names or else the first, and sets the import's `framework`. What a row saw and found
 * to be no consumer goes into the import's `passed_over`. */
bool frameworks_bind(Import *import, PropertyLookup *lookup, bool tries_conventions, GError **error);
