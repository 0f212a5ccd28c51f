/* The two syntaxes of files of KEY=VALUE. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

/* Reads the syntax of java.util.Properties, and appends a list of properties to `documents` unless it is
 * empty. With `splits_documents`, a line "#---" begins a further list, as it does in Spring. */
bool properties_read_java(Import *import, const InputFile *file, bool splits_documents, GPtrArray *documents,
                          GError **error);

/* Reads one KEY=VALUE a line, with no escapes, and appends to `properties`. A variable's value loses its
 * quotes. */
bool properties_read_lines(Import *import, const InputFile *file, GPtrArray *properties, GError **error);
