/* Reads the consumer's workload from the Kubernetes objects: its pods, deploy, autoscaler and environment. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

/* All the given files must have been loaded. Files that the container mounts are added to the import, and are
 * still to be loaded. */
bool kubernetes_read(Import *import, Sources *sources, GError **error);
