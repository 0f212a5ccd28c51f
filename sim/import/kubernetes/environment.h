/* Reads a container's variables. Secrets are never opened. */
#pragma once

#include "import/core/types.h"
#include "import/kubernetes/manifest.h"
#include "import/settings/sources.h"

/* Appends the variables to the environment of the sources, and the container's command to their command. */
bool manifest_read_environment(const Manifest *manifest);
