/* Vector's configuration, in which each source of the type kafka is a consumer. Its YAML is loaded like any
 * other. */
#pragma once

#include "import/core/files.h"
#include "import/settings/sources.h"

bool vector_recognise_toml(const char *name, const char *text);
bool vector_recognise_json(const char *name, const char *text);
bool vector_load(Import *import, const InputFile *file, Sources *sources, GError **error);
