/* Environment variables, from a file of NAME=VALUE or from --env. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"
#include "import/settings/sources.h"

/* Whether a file of KEY=VALUE holds variables. */
bool variables_claim_file(const Import *import, const InputFile *file);

/* Both append to the environment. */
bool variables_load_file(Import *import, const InputFile *file, Sources *sources, GError **error);
bool variables_load_flags(Import *import, Sources *sources, GError **error);
