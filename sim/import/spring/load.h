/* Loads the sources that are Spring's alone: its files of properties, and SPRING_APPLICATION_JSON. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"
#include "import/settings/sources.h"

/* Whether a file of KEY=VALUE is Spring's, or is Quarkus's or Micronaut's, which have profiles and
 * placeholders like Spring's. */
bool spring_claims_properties(const Import *import, const InputFile *file);

bool spring_load_properties(Import *import, const InputFile *file, Sources *sources, GError **error);

/* Appends the keys in SPRING_APPLICATION_JSON to the environment, which must have all its variables. */
bool spring_load_inline_json(Import *import, Sources *sources, GError **error);
