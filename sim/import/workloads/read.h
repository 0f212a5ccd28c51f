/* Finds the application among all that the manifests and Compose files run, and reads how it is run. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

/* All the given files must have been loaded. Files that the container mounts are added to the import, and are
 * still to be loaded. */
bool workloads_read(Import *import, Sources *sources, GError **error);
