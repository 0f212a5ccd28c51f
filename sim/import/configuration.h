/* Reads the files of settings and the manifests, and binds them in the order of their precedence. */
#pragma once

#include "import/core/types.h"

/* Call it before any other file is read: the settings say which client and which group the others are
 * about. */
bool configuration_read(Import *import, GError **error);
