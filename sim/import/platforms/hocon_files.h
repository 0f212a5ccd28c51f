/* The HOCON files of an import, which make one configuration together: reference.conf lowest, then the others
 * in their order, each with what it includes. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

bool hocon_files_recognise(const char *name, const char *text);
bool hocon_files_gather(Import *import, Sources *sources, GError **error);
