/* Reads the system properties and arguments that a JVM gets from its variables and its container's
 * command. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

/* Appends them to the environment, which must have all its variables. */
bool command_line_read(Import *import, Sources *sources, GError **error);
