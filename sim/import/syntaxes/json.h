/* JSON as people write it for .NET: with comments, and with a comma after a last item. Unlike the scenario's
 * reader, this one keeps the line of each value. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

/* Appends the properties that nested.h describes. JSON's null becomes an empty value. */
bool json_read_properties(Import *import, const InputFile *file, GPtrArray *properties, GError **error);

/* Whether the text begins as JSON does, after any comments. */
bool json_begins(const char *text);
