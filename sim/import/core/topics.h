/* The topics that the files name. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

/* Makes the topic known, and returns the name that it has in the scenario, which differs if the written one
 * may not be shown. Past the limit it sets the error and returns NULL. */
const char *topics_add(Import *import, const char *written, const Origin *origin, GError **error);
