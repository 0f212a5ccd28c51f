/* Finds the files of settings that ConfigMaps put into the consumer's container. */
#pragma once

#include "import/kubernetes/manifest.h"

/* Adds those files to the import, and warns of the ones that are not mounted. */
bool manifest_read_mounts(const Manifest *manifest);
