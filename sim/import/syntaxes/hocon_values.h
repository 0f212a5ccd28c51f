/* Works out what HOCON's assignments come to.
 *
 * A substitution means the last value of its path, which may be assigned further down. So the assignments are
 * played in order again and again, each round taking its substitutions from the outcome of the round before,
 * until nothing changes. Only a key that refers to itself looks at its own round, and so sees its earlier
 * value.
 *
 * A path that no file has is taken for an environment variable, and stays in the value as a placeholder. */
#pragma once

#include "import/settings/sources.h"
#include "import/syntaxes/hocon.h"

/* Appends a property for each value. One that an object inherits has the origin of the line that gave it. */
bool hocon_settle(const HoconDocument *document, const Sources *sources, GPtrArray *properties,
                  GError **error);
