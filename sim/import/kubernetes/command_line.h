/* Reads the system properties and arguments that a JVM gets from its variables and its container's
 * command. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

/* Appends an item of the container's command, which may be several words, to the command of the sources.
 * `text` may be NULL, and must last as long as the import. */
bool command_line_add(Import *import, Sources *sources, const char *text, Origin origin, GError **error);

/* Appends the system properties and arguments to the environment, which must have all its variables. */
bool command_line_read(Import *import, Sources *sources, GError **error);
