/* Fills in $NAME and ${NAME:-default} as Compose does ("Interpolation" in the Compose Specification). The
 * shell that runs Compose may set any variable, so one that no file sets, and that has no default, is unknown
 * and not empty. rebalsim's own environment is never read. */
#pragma once

#include "import/compose/project.h"

/* Reads the variables that fill in the project: those of .env in `folder`, then those of a given file that no
 * service names, as with Compose's --env-file, and then those of --env. */
bool compose_read_shell(ComposeProject *project, const char *folder);

/* Fills in a variable of a file, and adds it to `own`, which has the earlier ones of that file. */
const char *compose_fill_variable(ComposeProject *project, GHashTable *own, const Property *variable);

/* Returns a text that lasts as long as the import. It is NULL if `text` is, if it is not known, or if it
 * draws on a password or a host. `own` has the earlier variables of the same env_file, and may be NULL. Past
 * the limit on references the result is NULL too, and the project's `references_left` is negative. */
const char *compose_interpolate(ComposeProject *project, GHashTable *own, const char *text);
