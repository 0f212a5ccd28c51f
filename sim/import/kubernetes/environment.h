/* Reads a container's variables. Secrets are never opened. */
#pragma once

#include "import/core/types.h"
#include "import/kubernetes/manifest.h"
#include "import/settings/sources.h"

/* Appends the variables to the environment of the sources. */
bool manifest_read_environment(const Manifest *manifest);

/* Turns Kubernetes' $(NAME), which refers to an earlier variable, into a placeholder. The result is `text`
 * itself, or lasts as long as the import. */
const char *references_to_placeholders(Import *import, const Sources *sources, const char *text);
