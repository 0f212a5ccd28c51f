/* Files of properties that go straight to the client. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"
#include "import/settings/lookup.h"
#include "import/settings/sources.h"

/* Whether the file is for a client that reads one KEY=VALUE a line, and not the syntax of Java. */
bool plain_has_line_syntax(const Import *import, const InputFile *file);

/* Adds the file to the plain sources, and records which client it is for. */
bool plain_load(Import *import, const InputFile *file, Sources *sources, GError **error);

/* Takes the settings of one such file. Its placeholders refer to what `outer` has, or else to its own
 * keys. */
bool plain_bind(Import *import, const PropertyLookup *outer, const GPtrArray *properties, GError **error);
