/* TOML, in which Vector may be configured. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

/* Appends the properties that nested.h describes. A placeholder may stand for a bare value, since Vector
 * fills those in before it parses. The tables of one [[list]] all get the same path. */
bool toml_read_properties(Import *import, const InputFile *file, GPtrArray *properties, GError **error);
