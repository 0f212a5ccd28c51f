/* Sorts the documents of a YAML file into Kubernetes objects and settings for Spring. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"
#include "import/settings/sources.h"

bool yaml_load_file(Import *import, const InputFile *file, Sources *sources, GError **error);
