/* Chooses and orders Spring's documents, by Spring Boot's rules since 2.4. From the lowest: plain files, then
 * those of each active profile; within either, YAML before properties of the same name, and documents in
 * order; then the environment. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* `lists` has the properties of each document, and none is empty. This puts the documents that the active
 * profiles select into the lookup, lowest first, and then the environment. */
bool spring_select(Import *import, const GPtrArray *lists, const GPtrArray *environment,
                   PropertyLookup *lookup, GError **error);
